// Run in the page by browser.py. Returns a line for each fault.
() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const brief = (element) => element.textContent.trim().slice(0, 80);
  for (const details of all("details")) details.open = true;

  const prose = document.querySelector("main").cloneNode(true);
  for (const other of prose.querySelectorAll(".math, pre, code, script, style")) other.remove();
  const overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  const clipped = (element) =>
    element && (getComputedStyle(element).overflowX !== "visible" || clipped(element.parentElement));
  const spills = (element) =>
    element.getBoundingClientRect().right > innerWidth && !clipped(element.parentElement);

  const triangle = document.querySelector("#explorer .triangle");
  const outline = () => document.querySelector("#explorer polygon")?.getAttribute("points");
  const responds = (event) => {
    const before = outline();
    triangle.dispatchEvent(event);
    return outline() !== before;
  };
  const corner = triangle?.getBoundingClientRect();
  const gestures = !triangle ? [] : [
    new KeyboardEvent("keydown", {key: "ArrowUp"}),
    new PointerEvent("pointermove", {clientX: corner.left, clientY: corner.bottom}),
  ];

  return [
    ...gestures.filter((event) => !responds(event)).map(({type}) => `the triangle ignores ${type}`),
    // KaTeX shows a command that it does not know in red.
    ...all(".math")
      .filter((math) => !math.querySelector(".katex") || math.querySelector("[style*='cc0000']"))
      .map((math) => `maths not typeset: ${brief(math)}`),
    ...(prose.textContent.match(/.{0,30}(\$|\\[a-z]{2,}|\{python\}|np\.float64|\?@).{0,30}/g) ?? [])
      .map((text) => `source in the prose: ${text}`),
    ...all("a[href^='#']:not([href='#'])")
      .filter((link) => !document.getElementById(decodeURIComponent(link.hash.slice(1))))
      .map((link) => `link to nothing: ${link.hash}`),
    ...all("main img")
      .filter((image) => !image.naturalWidth || !image.alt)
      .map((image) => `image absent or without alternative text: ${image.src.slice(-60)}`),
    ...(overflow > 0 ? [`the page is ${overflow} pixels wider than the screen`] : []),
    ...all("main *")
      .filter((element) => overflow > 0 && spills(element) && !spills(element.parentElement))
      .map((element) => `too wide: <${element.localName}> ${brief(element)}`),
  ];
}
