add_library(physics_study OBJECT study.c)
target_link_libraries(physics_study PRIVATE whorl_test_support)
set(study $<TARGET_OBJECTS:physics_study>)

whorl_add_test(sources CUDA RANKS 1 2 SOURCES ${study})
whorl_add_test(turbulence CUDA RANKS 1 3 SOURCES ${study})
whorl_add_test(corners CUDA RANKS 1 3 SOURCES ${study})
whorl_add_test(callbacks CUDA RANKS 1 5 SOURCES ${study})
whorl_add_test(heated_cavity CUDA SOURCES ${study})
whorl_add_test(lists)
whorl_add_test(physics_keys SOURCES ${study})

whorl_mark_studies(heated_cavity)
