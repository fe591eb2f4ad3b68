import { widget } from "../bridge";
import { ChartCaption } from "../workbench/ChartCaption";

export default widget(ChartCaption);
