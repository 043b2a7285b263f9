// Inputs are mapped, so a build that is still running can change them under our eyes. A page that
// is cut off raises SIGBUS; one that is written again raises nothing.
#pragma once

namespace sizediff {

// From now on, reading what was cut off an input ends the program with a message and exit status 2.
void watch_inputs();

// Throws Error if an input has been written to since it was opened.
void require_inputs_unchanged();

}  // namespace sizediff
