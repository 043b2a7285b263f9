// The tests run in one process, so that they share one browser.

import "./hostile_test.js";
import "./navigation_test.js";
import "./numbers_test.js";
import "./panel_test.js";
import "./savings_test.js";
