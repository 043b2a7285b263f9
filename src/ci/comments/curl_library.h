// libcurl, loaded on first use. With the twenty or thirty libraries behind it, it takes 5 to 7 ms
// to load, which every run would pay for the sake of `sizediff comment`.
#pragma once

#include <curl/curl.h>

namespace sizediff {

struct CurlLibrary {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_url) url;
  decltype(&curl_url_set) url_set;
  decltype(&curl_url_get) url_get;
  decltype(&curl_url_cleanup) url_cleanup;
  decltype(&curl_getdate) getdate;
  decltype(&curl_free) free;
};

// Throws PostError where libcurl is not installed.
const CurlLibrary& curl();

}  // namespace sizediff
