// Scrolls each strip of tokens so that the one that matters is in sight.
export function scrollStrips(root) {
  for (const strip of root.querySelectorAll(".strip")) {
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
