import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { useVersion } from "../controls/version";

export function CodeDrawer({ send }: { send: Send }): JSX.Element {
  const fetching = useAttempt();
  const copying = useAttempt();
  const version = useVersion();
  const [code, setCode] = useState("");
  useEffect(() => {
    let wanted = true;
    void fetching.run(send({ do: "code" })).then((reply) => wanted && setCode(reply?.text ?? ""));
    return () => {
      wanted = false;
    };
  }, [version]);

  // Asked for afresh, since an edit may be on its way: leaving a field for this button sends one.
  async function copy(): Promise<{ notice: string; revision: number }> {
    const { text, revision } = await send({ do: "code" });
    await navigator.clipboard.writeText(text);
    return { notice: "Copied.", revision };
  }

  return (
    <div class="rs-drawer rs-stack">
      <textarea
        class="rs-code"
        aria-label="Script"
        readOnly
        wrap="off"
        rows={Math.min(18, code.split("\n").length)}
        value={code}
      />
      {fetching.said}
      <div class="rs-line">
        <button type="button" onClick={() => copying.run(copy())}>
          Copy
        </button>
        <span class="rs-hint">
          Paste it into a cell to get the same result without the workbench.
        </span>
      </div>
      {copying.said}
    </div>
  );
}
