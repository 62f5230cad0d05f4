// Elements are built here and nowhere else. A string becomes a text node, so no one's text is read as markup.

function builder(namespace) {
  return (tag, attributes, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined) element.setAttribute(name, value);
    }
    element.append(...children.flat(Infinity).filter(child => child || child === 0));
    return element;
  };
}

const html = builder("http://www.w3.org/1999/xhtml");
const svg = builder("http://www.w3.org/2000/svg");

// patch makes a shown node equal to a fresh one. What is unchanged keeps its focus and selection, and is not painted again.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeName !== fresh.nodeName || shown.nodeType === Node.TEXT_NODE) return shown.replaceWith(fresh);
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const before = [...shown.childNodes], after = [...fresh.childNodes];
  after.forEach((child, i) => before[i] ? patch(before[i], child) : shown.append(child));
  before.slice(after.length).forEach(child => child.remove());
}

// table takes columns of {title, cell, kind}, and leaves out those with no cell filled.
function table(columns, rows, attributesOf = () => ({})) {
  const used = columns.filter(column => rows.some(row => ![undefined, ""].includes(column.cell(row))));
  return html("div", {class: "scroll"}, html("table", {},
    html("thead", {}, html("tr", {}, used.map(column => html("th", {class: column.kind}, column.title)))),
    html("tbody", {}, rows.map(row => html("tr", attributesOf(row), used.map(column => html("td", {class: column.kind}, column.cell(row))))))));
}

