// Puts the editor's controls into the report's page, before any other module looks for them.

import { $, $$ } from "report/dom.js";

for (const template of $$("template[data-after]")) $(template.dataset.after).after(template.content);
