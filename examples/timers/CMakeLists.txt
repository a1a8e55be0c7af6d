cmake_minimum_required(VERSION 3.18)
project(TimerExamples C Fortran)
find_package(LaggardTimers REQUIRED COMPONENTS MPI Fortran)
find_package(MPI REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(model model.f90)
target_link_libraries(model Laggard::timers MPI::MPI_Fortran OpenMP::OpenMP_Fortran)

add_executable(solver solver.c)
target_link_libraries(solver Laggard::timers)
