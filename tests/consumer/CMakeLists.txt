# A project that uses the installed package; scripts/check-install.sh builds it.
cmake_minimum_required(VERSION 3.24)
project(consumer CXX)
find_package(sizediff 0.1 REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sizediff::sizediff)

add_executable(app app.cpp)
target_compile_definitions(app PRIVATE TABLE_SIZE=${TABLE_SIZE})
sizediff_report(app MAX_GROWTH 1KiB OPTIONS --by section,symbol)
