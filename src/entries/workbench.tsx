import { widget } from "../bridge";
import { Shell } from "../workbench/Shell";

export default widget(Shell);
