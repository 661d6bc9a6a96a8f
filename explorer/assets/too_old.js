// Added to the page itself, since an old browser may fail to start Streamlit at all.
// Every browser must be able to read this file, so it keeps to the syntax of 2009.
(function () {
  var styles = [
    "(color: light-dark(red, blue))",
    "(color: color-mix(in srgb, red, blue))",
    "(container-type: inline-size)",
    "(grid-template-columns: subgrid)",
    "selector(:has(a))"
  ];
  function supported(feature) {
    return window.CSS && CSS.supports(feature);
  }
  var hasScripts = "toWellFormed" in String.prototype && "ariaPressed" in Element.prototype;
  if (hasScripts && styles.every(supported)) return;

  var message = document.createElement("p");
  message.id = "too-old";
  message.textContent =
    "This browser is too old for GPT Explorer. It needs Safari 17.5 (iOS 17.5 on an iPhone or " +
    "iPad), Chrome 123, Edge 123, Firefox 121, or a newer version.";
  message.setAttribute("role", "alert");
  message.style.cssText = "padding: 2em; font: 1.25em/1.5 sans-serif; color: #000; background: #fff";
  document.body.appendChild(message);
  var style = document.createElement("style");
  style.textContent = "#root, #first-sight { display: none }";
  document.head.appendChild(style);
})();
