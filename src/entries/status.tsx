import { widget } from "../bridge";
import { Status } from "../workbench/Status";

export default widget(Status);
