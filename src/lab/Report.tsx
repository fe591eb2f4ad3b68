import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * Keeps the reader's place when the page changes. The sandbox lets us look in for that. It must
 * never allow scripts too, which together with this would let the page out.
 */
export function Report({ page }: { page: string }): JSX.Element {
  const frame = useRef<HTMLIFrameElement>(null);
  const place = useRef(0);
  const isLoaded = useRef(false);
  useLayoutEffect(() => {
    if (!frame.current) return;
    if (isLoaded.current) place.current = frame.current.contentWindow?.scrollY ?? 0;
    isLoaded.current = false;
    frame.current.srcdoc = page;
  }, [page]);
  function restore(): void {
    const inside = frame.current?.contentWindow;
    if (!inside) return;
    isLoaded.current = true;
    inside.scrollTo(0, place.current);
    // A link within the page would otherwise be read against JupyterLab's address.
    for (const link of inside.document.querySelectorAll("a[href^='#']"))
      link.setAttribute("href", `about:srcdoc${link.getAttribute("href")}`);
  }
  return <iframe ref={frame} title="Report" sandbox="allow-same-origin" onLoad={restore} />;
}
