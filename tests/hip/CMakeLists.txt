foreach(subject Gfx90a Gfx942 Gfx950 Gfx1100 Builds)
  heddle_script_test(hip/${subject} assembly_test.py ${subject})
endforeach()

heddle_script_test(hip/Slices slices_test.py)

# All cases on all three would take too long, so these are the ones that depend most on the target.
# HEDDLE_ALL_HIP_CASES runs the rest too.
option(HEDDLE_ALL_HIP_CASES "Run every case for each AMD architecture" OFF)
set(folder ${PROJECT_SOURCE_DIR}/tests/cases)
set(gfx942 idioms/products_of_every_shape.c idioms/dots_of_other_kinds.c idioms/convolution_padded.c
           idioms/convolution_as_product.c idioms/convolution_spellings.c
           idioms/rows_of_every_length.c idioms/running_sums_along_rows.c
           idioms/transpose_and_permute.c idioms/histogram_scatter_add.c traps/tall_outer_extent.c)
set(gfx950 idioms/products_of_every_shape.c idioms/dots_of_other_kinds.c
           traps/padded_integer_product.c)
set(gfx1100 idioms/dots_of_other_kinds.c idioms/softmax_ragged_rows.c)
foreach(arch gfx942 gfx950 gfx1100)
  if(HEDDLE_ALL_HIP_CASES)
    file(GLOB ${arch} RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*/*.c ${folder}/*/*.cpp)
  endif()
  foreach(case ${${arch}})
    add_test(NAME hip/${arch}/${case}
             COMMAND Python3::Interpreter ${folder}/run ${folder}/${case} --target hip
                     --option=--arch=${arch} --heddle $<TARGET_FILE:heddle>)
  endforeach()
endforeach()
