// Token strips: one stop for the Tab key, and the token that matters kept in sight.
export function tidyStrips(root) {
  for (const strip of root.querySelectorAll(".strip")) {
    for (const chip of strip.querySelectorAll("button")) chip.tabIndex = -1;
    const chip = strip.querySelector(".selected, .next, .blanked");
    if (!chip) continue;
    const top = chip.offsetTop - strip.scrollTop;
    const left = chip.offsetLeft - strip.scrollLeft;
    if (top < 0 || top > strip.clientHeight - chip.offsetHeight) {
      // By whole rows, so that none is cut in half.
      const { rowGap, paddingTop } = getComputedStyle(strip);
      const pitch = chip.getBoundingClientRect().height + parseFloat(rowGap);
      strip.scrollTop = chip.offsetTop - parseFloat(paddingTop) - pitch;
    }
    if (left < 0 || left > strip.clientWidth - chip.offsetWidth) {
      strip.scrollLeft = chip.offsetLeft - strip.clientWidth / 2;
    }
  }
}
