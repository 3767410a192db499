// Sign in, and join the form to the audits.

import { openAudit, refreshAudits } from "./audits.js";
import { $, Refusal, attempt, on } from "./client.js";
import { refreshChoices, submit } from "./form.js";

async function enter() {
  try {
    await refreshChoices();
  } catch (error) {
    $("sign-in").hidden = false;
    if (error.status !== 401) throw error;
    sessionStorage.removeItem("voirdire-key");
    throw new Refusal("The server does not know this key, or it was revoked.");
  }
  await refreshAudits();
  $("sign-in").hidden = true;
  $("desk").hidden = $("sign-out").hidden = false;
  if (/^#[0-9a-f]{24}$/.test(location.hash)) openAudit(location.hash.slice(1));
}

$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("voirdire-key", encodeURIComponent($("key").value.trim()));
  attempt($("key"), enter);
});

$("sign-out").addEventListener("click", () => {
  sessionStorage.removeItem("voirdire-key");
  location.replace(location.pathname);
});

on($("run"), "click", async () => {
  openAudit((await submit()).id);
  await Promise.all([refreshAudits(), refreshChoices()]);
});

if (sessionStorage.getItem("voirdire-key")) attempt($("key"), enter);
else $("sign-in").hidden = false;
