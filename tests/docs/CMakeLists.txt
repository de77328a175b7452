separa_add_test(docs/snippets docs "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/snippets.py")
separa_add_test(docs/links docs "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/links.py")
