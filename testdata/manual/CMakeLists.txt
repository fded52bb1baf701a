cmake_minimum_required(VERSION 3.20)
project(app C)
add_executable(app app.c)
target_compile_options(app PRIVATE -O2)
