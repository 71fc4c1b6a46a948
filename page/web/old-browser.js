// Tells someone whose browser is too old for the page. It is no module, and keeps to what any browser can run.

(function () {
  function tell() {
    var line = document.querySelector("main p");
    document.documentElement.setAttribute("data-too-old", "");
    if (line)
      line.textContent =
        "This browser is too old for flockd. Update it, or use Safari 15, Chrome 90, Firefox 90 or anything newer.";
  }

  // Listeners that take a signal came with Safari 15 and Chrome 90.
  var takesSignal = false;
  var probe = Object.defineProperty({}, "signal", {
    get: function () {
      takesSignal = true;
      return undefined;
    },
  });
  addEventListener("probe", function () {}, probe);
  if (!takesSignal) tell();

  // Some that pass cannot read the page's modules.
  addEventListener("error", function (event) {
    if (event.error instanceof SyntaxError && document.querySelector("main noscript")) tell();
  });
})();
