# Pashto's decimal point takes two bytes. Few systems have that locale, so it is compiled from glibc's source.
find_program(SEPARA_LOCALEDEF localedef)
if(SEPARA_LOCALEDEF AND EXISTS /usr/share/i18n/locales/ps_AF AND NOT CMAKE_CROSSCOMPILING)
  separa_add_test(saved/make_locale build "${SEPARA_LOCALEDEF}" -i ps_AF -f UTF-8 "${CMAKE_CURRENT_BINARY_DIR}/ps_AF.UTF-8")
  separa_add_test(saved/locale build separa_tests "[locale]")
  set_tests_properties(saved/make_locale PROPERTIES FIXTURES_SETUP locale)
  set_tests_properties(saved/locale PROPERTIES FIXTURES_REQUIRED locale ENVIRONMENT "LOCPATH=${CMAKE_CURRENT_BINARY_DIR}")
endif()
