/** Gives the width of a text in pixels, as a panel sets it. */
export function textMeasurer(): (text: string) => number {
  const context = document.createElement("canvas").getContext("2d");
  if (!context) return () => 0;
  const theme = getComputedStyle(document.documentElement);
  const size = theme.getPropertyValue("--jp-ui-font-size1") || "13px";
  context.font = `${size} ${theme.getPropertyValue("--jp-ui-font-family") || "system-ui"}`;
  return (text) => Math.ceil(context.measureText(text).width);
}
