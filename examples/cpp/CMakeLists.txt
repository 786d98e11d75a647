cmake_minimum_required(VERSION 3.22)
project(gridcade_example LANGUAGES CXX)

find_package(gridcade 0.1 REQUIRED)

add_executable(example main.cc)
target_link_libraries(example PRIVATE gridcade::gridcade)
