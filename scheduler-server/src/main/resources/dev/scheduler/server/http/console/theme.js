// Sets the theme. It is no module, as those run after the first paint and the other theme would flash.
document.documentElement.dataset.theme =
  localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

addEventListener("DOMContentLoaded", () => {
  const page = document.documentElement.dataset;
  const button = document.getElementById("theme");
  const label = () => (button.textContent = page.theme === "dark" ? "Light theme" : "Dark theme");
  button.onclick = () => {
    page.theme = page.theme === "dark" ? "light" : "dark";
    localStorage.setItem("theme", page.theme);
    label();
  };
  label();
});
