# Runs at installation, and tells the ICD loader where the library is.
set(roots "${CMAKE_INSTALL_PREFIX}/etc")
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(roots /etc)
elseif(CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
    list(APPEND roots /etc)
endif()

foreach(root IN LISTS roots)
    set(icd "${root}/OpenCL/vendors/trefoil.icd")
    message(STATUS "Installing: $ENV{DESTDIR}${icd}")
    file(WRITE "$ENV{DESTDIR}${icd}" "${CMAKE_INSTALL_PREFIX}/lib/libtrefoil.so\n")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
endforeach()
