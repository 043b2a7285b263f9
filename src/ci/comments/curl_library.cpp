#include "ci/comments/curl_library.h"

#include <dlfcn.h>

#include "ci/comments/post_error.h"

namespace sizediff {
namespace {

template <typename Function>
void find_function(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) fail_post("libcurl has no {}. Install version 7.62 or later.", name);
}

CurlLibrary load() {
  void* library = dlopen("libcurl.so.4", RTLD_NOW);
  if (library == nullptr) fail_post("cannot load libcurl, which posts comments: {}.", dlerror());
  CurlLibrary functions{};
  find_function(library, "curl_easy_init", functions.easy_init);
  find_function(library, "curl_easy_setopt", functions.easy_setopt);
  find_function(library, "curl_easy_perform", functions.easy_perform);
  find_function(library, "curl_easy_getinfo", functions.easy_getinfo);
  find_function(library, "curl_easy_cleanup", functions.easy_cleanup);
  find_function(library, "curl_easy_strerror", functions.easy_strerror);
  find_function(library, "curl_slist_append", functions.slist_append);
  find_function(library, "curl_slist_free_all", functions.slist_free_all);
  find_function(library, "curl_url", functions.url);
  find_function(library, "curl_url_set", functions.url_set);
  find_function(library, "curl_url_get", functions.url_get);
  find_function(library, "curl_url_cleanup", functions.url_cleanup);
  find_function(library, "curl_getdate", functions.getdate);
  find_function(library, "curl_free", functions.free);
  return functions;
}

}  // namespace

const CurlLibrary& curl() {
  static const CurlLibrary kLibrary = load();
  return kLibrary;
}

}  // namespace sizediff
