#include "io/read/decompression.hpp"
#include "log_builder.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim::test {
namespace {

namespace fs = std::filesystem;

const fs::path forms = "tests/eventlog/logs/file-forms";
const std::string app = "app-20270102072120-0000";

std::string form(const std::string& codec) {
    return read_file(forms / codec / (codec == "plain" ? app : app + "." + codec));
}

struct Decoded {
    std::string text;
    bool torn = false;
};

/// Hands the bytes over `step` at a time, as a pipe might.
class Trickle final : public Producer {
public:
    Trickle(std::string_view bytes, std::size_t step) : bytes_(bytes), step_(step) {}

    std::size_t produce(std::span<char> into) override {
        const std::size_t count = bytes_.copy(into.data(), std::min(step_, into.size()));
        bytes_.remove_prefix(count);
        return count;
    }

private:
    std::string_view bytes_;
    std::size_t step_;
};

Decoded decode(std::string_view bytes, std::size_t step = SIZE_MAX) {
    Decoded decoded;
    try {
        ByteSource source = decompressed({"log", std::make_unique<Trickle>(bytes, step)});
        while (!source.peek().empty()) decoded.text += source.take_some();
    } catch (const CutShort&) {
        decoded.torn = true;
    }
    return decoded;
}

LogBuilder two_jobs() {
    LogBuilder log;
    log.executor("0", 1);
    log.small_job(0, 0, 100);
    log.small_job(1, 150, 300);
    log.end();
    return log;
}

/// The lines of two_jobs() from `first` up to `last`.
std::string part(std::size_t first, std::size_t last = SIZE_MAX) {
    LogBuilder log = two_jobs();
    log.lines.resize(std::min(last, log.lines.size()));
    log.lines.erase(log.lines.begin(), log.lines.begin() + static_cast<std::ptrdiff_t>(first));
    return log.text();
}

std::string rollover(int number) {
    return fmt::format(R"({{"Event":"DBCEventLoggingListenerMetadata","Spark Version":"4.1.2",)"
                       R"("Rollover Number":{}}})"
                       "\n",
                       number);
}

TEST_CASE("each of Spark's codecs decodes to the plain log") {
    const std::string codec = GENERATE("zstd", "lz4", "snappy", "lzf");
    const std::size_t step = GENERATE(1, 7, 1 << 20);
    CAPTURE(codec, step);
    const Decoded decoded = decode(form(codec), step);
    CHECK(decoded.text == form("plain"));
    CHECK_FALSE(decoded.torn);
    CHECK(decode(form(codec) + form(codec)).text == form("plain") + form("plain"));
}

TEST_CASE("a cut anywhere in a compressed log gives a prefix of its text") {
    const std::string codec = GENERATE("zstd", "lz4", "snappy", "lzf");
    const std::string bytes = form(codec);
    const std::string plain = form("plain");
    for (std::size_t size = 8; size < bytes.size(); size += size < 64 ? 1 : 97) {
        CAPTURE(codec, size);
        REQUIRE(plain.starts_with(decode(std::string_view(bytes).substr(0, size)).text));
    }
    CHECK(decode(std::string_view(bytes).substr(0, bytes.size() - 1)).torn);
}

TEST_CASE("a corrupt block is refused") {
    const std::string codec = GENERATE("zstd", "lz4", "snappy", "lzf");
    std::string bytes = form(codec);
    bytes.replace(bytes.size() / 3, 64, 64, '\xff');
    CAPTURE(codec);
    CHECK_THROWS_WITH(import_bytes(bytes), contains("corrupt"));
}

TEST_CASE("a damaged size does not pass for a torn end") {
    const auto [codec, offset] =
        GENERATE(std::pair("lz4", 11), std::pair("snappy", 17), std::pair("lzf", 3));
    std::string bytes = form(codec);
    bytes[offset] = '\xff';
    CHECK_THROWS_WITH(import_bytes(bytes), contains("impossible size"));
}

TEST_CASE("every complete form gives one scenario") {
    const std::string name = GENERATE("zstd", "lz4", "snappy", "lzf", "rolling", "rolling-parts");
    const ImportedLog log = import_event_log(forms / name);
    CHECK(log.recorded.complete);
    CHECK(log.scenario == import_event_log(forms / "plain").scenario);
}

TEST_CASE("the log of a killed driver imports, and says that it is incomplete") {
    const ImportedLog log = import_event_log(
        forms / GENERATE("killed-plain", "killed-zstd", "killed-lz4", "killed-rolling"));
    CHECK_FALSE(log.recorded.complete);
    CHECK(log.notes.front().kind == ImportNote::Kind::incomplete);
    CHECK(log.recorded.tasks_succeeded > 0);
}

TEST_CASE("a log as an editor or a tool leaves it gives the same scenario") {
    const LogBuilder log = two_jobs();
    const Scenario expected = import_bytes(log.text()).scenario;
    const auto joined = [&](std::string_view end) {
        return fmt::format("{}", fmt::join(log.lines, end));
    };
    std::string spaced = log.text();
    for (std::size_t at = 0; (at = spaced.find("\":", at)) != std::string::npos; at += 2) {
        spaced.insert(at + 2, " ");
    }
    for (const std::string& text : {joined("\n"), joined("\r\n"), joined(" \n\n\t") + "\n\n",
                                    "\xef\xbb\xbf" + log.text(), spaced}) {
        const ImportedLog imported = import_bytes(text);
        CHECK(imported.scenario == expected);
        CHECK(imported.notes.empty());
    }
}

TEST_CASE("a huge, deeply nested query plan is passed over") {
    LogBuilder log = two_jobs();
    log.lines.insert(log.lines.begin() + 3, R"({"Event":"org.apache.spark.sql.Plan","plan":)" +
                                                std::string(1 << 20, '[') +
                                                std::string(1 << 20, ']') + "}");
    CHECK(import_bytes(log.text()).scenario == import_bytes(two_jobs().text()).scenario);
}

TEST_CASE("what is no log is refused with the cause") {
    CHECK_THROWS_WITH(import_bytes(""), "log: not a Spark event log: it is empty");
    CHECK_THROWS_WITH(import_bytes("24/03/01 INFO SparkContext"),
                      contains("not a Spark event log"));
    CHECK_THROWS_WITH(import_bytes(R"({"stages": []})"), contains("not a Spark event log"));
    CHECK_THROWS_WITH(import_bytes("\xff\xfe{"), contains("UTF-16"));
    CHECK_THROWS_WITH(import_bytes("PK\x03\x04 and no more"), contains("zip is cut short"));
    CHECK_THROWS_WITH(import_bytes("{\"Event\":\"A\"}\r{}"), contains("carriage return"));
    CHECK_THROWS_WITH(import_bytes(part(0, 4)), contains("no jobs"));
    CHECK_THROWS_WITH(import_event_log(forms), contains("give one of them"));
}

TEST_CASE("a scenario is not taken for a log") {
    InputFile scenario("scenario", R"({"stages": [{"name": "Event"}]})");
    CHECK_FALSE(is_event_log(scenario));
}

TEST_CASE("damage before the last line is refused with its place") {
    LogBuilder log = two_jobs();
    SECTION("broken JSON") {
        log.lines[6].resize(60);
        CHECK_THROWS_WITH(import_bytes(log.text()), contains("line 7 is corrupt"));
    }
    SECTION("a field of the wrong type") {
        log.lines[6] = R"({"Event":"SparkListenerJobEnd","Job ID":"0"})";
        CHECK_THROWS_WITH(import_bytes(log.text()), contains(R"(line 7: "Job ID" has a value)"));
    }
    SECTION("another application") {
        log.add("ApplicationStart", R"("App ID":"app-2")");
        CHECK_THROWS_WITH(import_bytes(log.text()), contains("a second application"));
    }
}

TEST_CASE("a rolling log needs all of its parts") {
    const Scratch scratch;
    scratch.write("appstatus_app", "");
    scratch.write("events_1_app", part(0, 6));
    const fs::path middle = scratch.write("events_2_app", part(6, 12));
    const fs::path last = scratch.write("events_3_app", part(12));
    const auto import_folder = [&] { return import_event_log(scratch.folder()); };
    SECTION("whole") {
        CHECK(import_folder().scenario == import_bytes(part(0)).scenario);
    }
    SECTION("without a middle part") {
        fs::remove(middle);
        CHECK_THROWS_WITH(import_folder(), contains("part 2 of the rolling log is missing"));
    }
    SECTION("without its first parts") {
        fs::remove(scratch.folder() / "events_1_app");
        CHECK_THAT(notes_of(import_folder()), contains("earlier parts"));
    }
    SECTION("with what Windows and Hadoop leave beside a part") {
        scratch.write("events_2_app:Zone.Identifier", "[ZoneTransfer]\r\nZoneId=3\r\n");
        scratch.write("events_3_app.crc", "crc");
        CHECK(import_folder().scenario == import_bytes(part(0)).scenario);
    }
    SECTION("without the last part") {
        fs::remove(last);
        CHECK_THROWS_WITH(import_folder(), contains("the last part of the rolling log is missing"));
        fs::rename(scratch.folder() / "appstatus_app",
                   scratch.folder() / "appstatus_app.inprogress");
        CHECK_FALSE(import_folder().recorded.complete);
    }
    SECTION("with a middle part cut short") {
        fs::resize_file(middle, fs::file_size(middle) - 10);
        CHECK_THROWS_WITH(import_folder(), contains("events_2_app: this part is cut short"));
    }
    SECTION("with a part twice") {
        fs::copy(middle, middle.string() + ".zstd");
        CHECK_THROWS_WITH(import_folder(), contains("are the same part"));
    }
    SECTION("compacted") {
        scratch.write("events_2_app.compact", part(0, 12));
        CHECK(import_folder().scenario == import_bytes(part(0)).scenario);
        CHECK_THAT(notes_of(import_folder()), contains("compacted"));
    }
}

TEST_CASE("a Databricks folder is read in time order, with the open part last") {
    const Scratch scratch;
    scratch.write("eventlog", rollover(2) + part(12));
    scratch.write("eventlog-2024-03-01--09-00.gz", rollover(0) + part(1, 6));
    const fs::path middle = scratch.write("eventlog-2024-03-01--17-00", rollover(1) + part(6, 12));
    CHECK(import_event_log(scratch.folder()).scenario == import_bytes(part(0)).scenario);
    fs::remove(middle);
    CHECK_THROWS_WITH(import_event_log(scratch.folder()), contains("rollover number 1 is missing"));
}

TEST_CASE("a Databricks folder whose first parts are gone imports what is there") {
    const ImportedLog log = import_event_log("tests/eventlog/logs/late-rollovers");
    CHECK_THAT(notes_of(log), contains("earlier parts"));
    CHECK_FALSE(log.recorded.complete);
    CHECK(log.recorded.tasks_succeeded == 8 + 4);
}

TEST_CASE("of an application's attempts the last is taken, unless another is chosen") {
    const Scratch scratch;
    LogBuilder one_job;
    one_job.executor("0", 1);
    one_job.small_job(0, 0, 100);
    scratch.write("application_17_0042_1", part(0, 4));
    scratch.write("application_17_0042_2.inprogress", one_job.text());
    scratch.write("eventlog_v2_application_17_0042_10/events_1_application_17_0042_10", part(0));
    const auto import_attempt = [&](std::optional<std::int32_t> attempt) {
        return import_event_log(scratch.folder(), {.attempt = attempt});
    };
    CHECK(import_attempt({}).recorded.jobs == 2);
    CHECK_THAT(notes_of(import_attempt({})), contains("of attempts 1, 2, 10 this is the last"));
    CHECK(import_attempt(2).recorded.jobs == 1);
    CHECK_THROWS_WITH(import_attempt(1), contains("no jobs"));
    CHECK_THROWS_WITH(import_attempt(3), contains("no attempt 3, only 1, 2, 10"));
    scratch.write("application_17_0043_1", part(0));
    CHECK_THROWS_WITH(import_attempt({}), contains("holds 4 logs"));
}

TEST_CASE("applications that are numbered in a row are not taken for attempts") {
    const Scratch scratch;
    const std::string prefix = GENERATE("application_17_000", "query_");
    scratch.write(prefix + "1", part(0));
    scratch.write(prefix + "2", part(0));
    CHECK_THROWS_WITH(import_event_log(scratch.folder()), contains("holds 2 logs"));
}

}  // namespace
}  // namespace stagesim::test
