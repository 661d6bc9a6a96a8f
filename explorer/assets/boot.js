// What Streamlit is given as the component. It imports this once for each block, and before
// Safari 27 that fails if a module awaits at its top level.
export default async function boot(block) {
  const view = await import(new URL("assets/view.js", document.baseURI));
  await view.styled;
  view.default(block);
}
