import { widget } from "../bridge";
import { Header } from "../workbench/Header";

export default widget(Header);
