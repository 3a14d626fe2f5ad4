// What every part of the page uses. Words reach the page as text nodes only, never as markup.

export const UNREACHABLE = "The teacher's computer does not answer. Check that you are on the class's Wi-Fi.";

export function $(id) {
  return document.getElementById(id);
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function table({ headings, rows }) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, line("th", headings), ...rows.map((cells) => line("td", cells)));
}

// A refusal is thrown with the server's own words. Unlike fetch, XMLHttpRequest tells how far a file has got.
export function send(method, path, body, progress = null) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.upload.onprogress = progress && ((event) => progress((100 * event.loaded) / event.total));
    request.onload = () => (request.status === 200 ? resolve() : reject(new Error(request.responseText)));
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.send(body);
  });
}

export function post(path, form) {
  return send("POST", path, JSON.stringify(form));
}

// Do something, and show in a paragraph why it failed.
export async function attempt(paragraph, work) {
  paragraph.textContent = "";
  try {
    await work();
  } catch (error) {
    paragraph.textContent = error.message;
    paragraph.scrollIntoView({ block: "nearest" });
  }
}

export function onSubmit(form, paragraph, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(paragraph, work);
  });
}
