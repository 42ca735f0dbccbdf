// A kind of hardware, a runtime or a launcher must not load until its data describes it fully.
#include "catalog/catalog.hpp"

#include <functional>
#include <set>
#include <stdexcept>

#include "catalog/embedded.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

/// A built-in description, with the function that loads it.
struct CatalogEntry {
  /// Its place under configs/, as messages give it.
  std::string place;
  Node data;
  std::function<void(const Node&)> load;
};

CatalogEntry hardwareEntry(const std::string& name) {
  // These two keys belong to the table, and the catalog removes them before it loads an entry.
  Node data = inheritedEntry(builtIn("hardware.json"), name);
  data.take("like");
  data.take("aliases");

  const auto load = [name](const Node& entry) { readHardware(name, entry); };
  return {"hardware.json, " + name, data, load};
}

CatalogEntry runtimeEntry(const std::string& name) {
  const std::string path = formatted("runtimes/{}/traits.json", name);
  const auto load = [name](const Node& file) { readRuntimeTraits(name, file); };
  return {path, builtIn(path), load};
}

CatalogEntry launcherEntry(const std::string& name) {
  const std::string path = formatted("launchers/{}/traits.json", name);
  const auto load = [name](const Node& file) { readLauncherTraits(name, file); };
  return {path, builtIn(path), load};
}

/// The folders under `configs/runtimes/` or `configs/launchers/`, even those that no engine uses.
std::set<std::string> builtInFolders(std::string_view parent) {
  std::set<std::string> names;
  for (const EmbeddedFile& file : embeddedFiles()) {
    const auto parts = split(file.path, "/");
    if (parts.size() > 2 && parts[0] == parent) {
      names.emplace(parts[1]);
    }
  }
  return names;
}

std::vector<CatalogEntry> allCatalogEntries() {
  std::vector<CatalogEntry> entries;
  for (const std::string& name : hardwareNames()) {
    entries.push_back(hardwareEntry(name));
  }
  for (const std::string& name : builtInFolders("runtimes")) {
    entries.push_back(runtimeEntry(name));
  }
  for (const std::string& name : builtInFolders("launchers")) {
    entries.push_back(launcherEntry(name));
  }
  return entries;
}

/// Returns the message with which loading fails, or "it loads".
std::string loadFailure(const CatalogEntry& entry, const Node& data) {
  try {
    entry.load(data);
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "it loads";
}

/// An object with fixed keys: an entry itself, or one of its members.
struct CatalogRecord {
  std::string pointer;
  std::string place;

  const Node& in(const Node& data) const { return data.at(pointer); }
  std::string pointerTo(std::string_view key) const { return pointer + pointerToken(key); }
  std::string message(std::string_view key, std::string_view problem) const {
    return formatted("configs/{}: {} {}", place, key, problem);
  }
};

std::vector<CatalogRecord> recordsOf(const CatalogEntry& entry) {
  std::vector<CatalogRecord> records{{"", entry.place}};
  for (const Node& member : entry.data) {
    // The keys of these objects are role keys, which have tests of their own.
    if (member.isObject() && !oneOf(member.key(), {"refusedRoleKeys", "namesInFiles"})) {
      records.push_back({pointerToken(member.key()), entry.place + ", " + member.key()});
    }
  }
  return records;
}

Strings typedRoleKeys() {
  Strings keys;
  const Role role;
  forEachField(role, [&](std::string_view key, const auto& /*fact*/) { keys.emplace_back(key); });
  return keys;
}

std::string roleKeyFailure(const CatalogEntry& runtime, std::string_view key) {
  return formatted("configs/{}: {} must be in exactly one of roleKeys and refusedRoleKeys",
                   runtime.place, key);
}

/// Returns a runtime's traits with a role key that is neither taken nor refused.
Node withoutRoleKey(Node traits, const std::string& key) {
  traits.find("roleKeys")->eraseIf([&](const Node& taken) { return taken.text() == key; });
  traits.find("refusedRoleKeys")->take(key);
  return traits;
}

TEST(Catalog, EveryEntryLoads) {
  ASSERT_FALSE(hardwareNames().empty());
  ASSERT_FALSE(builtInFolders("runtimes").empty());
  ASSERT_FALSE(builtInFolders("launchers").empty());

  for (const CatalogEntry& entry : allCatalogEntries()) {
    EXPECT_EQ(loadFailure(entry, entry.data), "it loads") << entry.place;
  }
}

TEST(Catalog, EveryEngineHasARuntimeAndLaunchers) {
  for (const std::string& name : engineNames()) {
    const auto engine = findEngineFacts(name);
    ASSERT_TRUE(engine) << name;
    EXPECT_TRUE(builtInFolders("runtimes").contains(engine->runtime->name)) << name;

    for (const RoleKind role : kRoleKinds) {
      EXPECT_TRUE(builtInFolders("launchers").contains(engine->launcherOf(role).name)) << name;
    }
  }
  EXPECT_FALSE(findEngineFacts("no-such-engine"));
}

TEST(Catalog, EveryNameAndAliasFindsItsOwnHardware) {
  for (const Node& entry : builtIn("hardware.json")) {
    Strings names{entry.key(), lower(entry.key())};
    for (const Node& alias : entry["aliases"]) {
      names.push_back(alias.text());
    }

    for (const std::string& name : names) {
      const Hardware* hardware = findHardware(name);
      ASSERT_NE(hardware, nullptr) << name;
      EXPECT_EQ(hardware->name, entry.key());
    }
  }
  EXPECT_EQ(findHardware("no-such-hardware"), nullptr);
}

TEST(Catalog, EveryHardwareBelongsToAFamily) {
  for (const std::string& name : hardwareNames()) {
    const Hardware& hardware = *findHardware(name);
    const Hardware* family = findHardware(hardware.family);
    ASSERT_TRUE(holds(hardwareFamilies(), family)) << name;
    EXPECT_EQ(hardware.generation, family->generation) << name;
    EXPECT_LE(hardware.devicesPerNode, hardware.mostDevicesPerNode) << name;
  }
}

// Without a layer of its own, a generation would silently get only the values that all share.
// MindIE is refused on the others, for which its deploy script has no name either.
TEST(Catalog, EveryGenerationOfTheDeployScriptHasALayerOfMindieDefaults) {
  const Node& defaults = builtIn("runtimes/mindie/defaults.json");
  for (const Hardware* family : hardwareFamilies()) {
    EXPECT_EQ(defaults[family->generation].isObject(), family->labels.deployScript.has_value())
        << family->name;
  }
}

TEST(Catalog, AMissingKeyIsNamed) {
  for (const CatalogEntry& entry : allCatalogEntries()) {
    for (const CatalogRecord& record : recordsOf(entry)) {
      for (const std::string& key : record.in(entry.data).keys()) {
        Node data = entry.data;
        data.takeAt(record.pointerTo(key));
        EXPECT_EQ(loadFailure(entry, data), record.message(key, "is missing"));
      }
    }
  }
}

TEST(Catalog, AnUnknownKeyIsNamed) {
  for (const CatalogEntry& entry : allCatalogEntries()) {
    for (const CatalogRecord& record : recordsOf(entry)) {
      Node data = entry.data;
      data.setAt(record.pointerTo("colour"), "red");
      EXPECT_EQ(loadFailure(entry, data), record.message("colour", "is not a known key"));
    }
  }
}

TEST(Catalog, AKeyOfTheWrongTypeIsNamed) {
  // No key takes a list of lists.
  const Node wrongValue = parse("[[]]");

  for (const CatalogEntry& entry : allCatalogEntries()) {
    for (const CatalogRecord& record : recordsOf(entry)) {
      for (const std::string& key : record.in(entry.data).keys()) {
        Node data = entry.data;
        data.setAt(record.pointerTo(key), wrongValue);
        const std::string failure = loadFailure(entry, data);
        EXPECT_TRUE(failure.starts_with(record.message(key, "must "))) << key << ": " << failure;
      }
    }
  }
}

TEST(Catalog, ARoleKeyThatIsNeitherTakenNorRefusedIsNamed) {
  for (const std::string& name : runtimeNames()) {
    const CatalogEntry runtime = runtimeEntry(name);
    for (const std::string& key : typedRoleKeys()) {
      const Node data = withoutRoleKey(runtime.data, key);
      EXPECT_EQ(loadFailure(runtime, data), roleKeyFailure(runtime, key));
    }
  }
}

TEST(Catalog, ARoleKeyThatIsBothTakenAndRefusedIsNamed) {
  for (const std::string& name : runtimeNames()) {
    const CatalogEntry runtime = runtimeEntry(name);
    for (const std::string& key : typedRoleKeys()) {
      Node data = withoutRoleKey(runtime.data, key);
      data.find("roleKeys")->push(key);
      data.find("refusedRoleKeys")->set(key, "remove it");
      EXPECT_EQ(loadFailure(runtime, data), roleKeyFailure(runtime, key));
    }
  }
}

TEST(Catalog, ARuntimeListsOnlyRoleKeysThatExist) {
  for (const std::string& name : runtimeNames()) {
    Node traits = builtIn(formatted("runtimes/{}/traits.json", name));
    traits.find("roleKeys")->push("maxTypo");

    EXPECT_THROW(readRuntimeTraits(name, traits), std::logic_error) << name;
  }
}

}  // namespace
}  // namespace moeconf::test
