# Opens a study's report in headless Chromium, and has probe.html look at what is drawn.
find_program(chromium NAMES chromium-headless-shell chromium google-chrome)
if(NOT chromium)
    message("Chromium is not installed")
    return()
endif()

file(REMOVE_RECURSE ${FOLDER})
execute_process(COMMAND ${PROGRAM} study ${CMAKE_CURRENT_LIST_DIR}/study.yaml -o ${FOLDER} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${CMAKE_CURRENT_LIST_DIR}/probe.html probe)
file(APPEND ${FOLDER}/report.html "${probe}")
# The sandbox cannot start as root or in most containers, and the page is our own.
execute_process(COMMAND ${chromium} --headless --no-sandbox --disable-gpu --disable-background-networking
                        --user-data-dir=${FOLDER}/profile --window-size=1280,900 --dump-dom file://${FOLDER}/report.html
                OUTPUT_VARIABLE page ERROR_VARIABLE log TIMEOUT 120)
if(NOT page MATCHES "<body>All is well")
    message(FATAL_ERROR "${page}\n${log}")
endif()
