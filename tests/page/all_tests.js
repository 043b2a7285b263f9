// The tests run in one process, so that they share their browsers.

import "./firmware_test.js";
import "./hostile_test.js";
import "./layout_test.js";
import "./measures_test.js";
import "./navigation_test.js";
import "./numbers_test.js";
import "./panel_test.js";
import "./place_test.js";
import "./savings_test.js";
import "./search_test.js";
