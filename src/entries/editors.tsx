import { widget } from "../bridge";
import { Editors } from "../workbench/Editors";

export default widget(Editors);
