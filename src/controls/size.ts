import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";

const STEP_PX = 20;

/** An element's width, in coarse steps: 0 until it is in the page, and kept while it is hidden. */
export function useWidth(element: RefObject<HTMLElement>): number {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const measured = entry?.contentRect.width ?? 0;
      if (measured > 0) setWidth(STEP_PX * Math.floor(measured / STEP_PX));
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
