#include "view_output.hpp"

#include "console.hpp"
#include "input.hpp"
#include "stagesim/text.hpp"

namespace stagesim::cli {

Exit write_view(const Arguments& arguments, ViewWriter write) {
    const std::filesystem::path path = arguments.output("output").value_or("-");
    const WrittenView written = write(load_playback(arguments), path);
    if (arguments.has("json")) {
        print(to_json(written), stream_beside(path));
        return Exit::ok;
    }
    for (const std::string& caveat : written.caveats) note(printable(caveat));
    if (stream_beside(path) == Stream::out)
        print("wrote " + printable(written.path.string()) + '\n');
    return Exit::ok;
}

}  // namespace stagesim::cli
