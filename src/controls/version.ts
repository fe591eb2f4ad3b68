import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const Version = createContext(0);

/** A number that rises with every edit, and whenever this person looks at something else. */
export const useVersion = (): number => useContext(Version);
