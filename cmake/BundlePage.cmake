# Script: joins FILES into OUTPUT, and writes its hash, which the page's content security policy
# needs, to OUTPUT.sha256. Modules become one module, so their imports go, and no two of them may
# define the same name.

set(bundle "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(REPLACE "\r" "" text "${text}")
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND bundle "${text}\n")
endforeach()
file(WRITE ${OUTPUT} "${bundle}")
file(SHA256 ${OUTPUT} hash)
file(WRITE ${OUTPUT}.sha256 ${hash})
