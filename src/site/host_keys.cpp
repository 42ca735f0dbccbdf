#include "site/host_keys.hpp"

namespace moeconf {
namespace {

struct KeyTitles {
  HostKey key;
  /// Titles in their normal form, separated by spaces.
  std::string_view english;
  std::string_view chinese;
};

constexpr std::array<KeyTitles, kNames<HostKey>.size()> kKeyTitles{{
    {HostKey::Name, "hostname nodename servername",
     "名称 主机名 主机名称 节点名 节点名称 服务器名 服务器名称"},
    {HostKey::Address,
     "ip ipaddress ipaddr addr ipv4 ipv6 hostip nodeip serverip hostaddress internalip "
     "managementip mgmtip ansiblehost",
     "地址 ip地址 主机ip 节点ip 服务器ip 主机地址 管理ip 管理地址 业务ip 业务地址"},
    {HostKey::Nic, "interface ifname nicname", "网卡 网卡名 网卡名称 网口"},
    {HostKey::Role, "", "角色"},
    {HostKey::Instance, "", "实例"},
    {HostKey::HccnConf, "hccn", ""},
    {HostKey::DeviceIps, "deviceip npuip npuips deviceaddress deviceaddresses",
     "设备ip 设备地址 卡ip npu地址 参数面ip"},
    {HostKey::SuperDeviceIds, "superdeviceid sdid", ""},
    {HostKey::SuperPod, "superpodid", "超节点 超节点id"},
    {HostKey::Hardware, "", "硬件"},
    {HostKey::Devices, "npus npunum npucount devicecount", "卡数 设备数 设备数量 npu数量"},
}};

// Spreadsheets on Chinese Windows save GBK. These are the characters of the titles in this file, in
// both encodings and in the same order.
constexpr std::string_view kTitleCharactersInUtf8 =
    "主机名称节点服务器地"
    "址管理业角色实例网卡"
    "口设备参数面超硬件量"
    "密码令（）";
constexpr std::string_view kTitleCharactersInGbk =
    "\xD6\xF7\xBB\xFA\xC3\xFB\xB3\xC6\xBD\xDA\xB5\xE3\xB7\xFE\xCE\xF1\xC6\xF7\xB5\xD8"
    "\xD6\xB7\xB9\xDC\xC0\xED\xD2\xB5\xBD\xC7\xC9\xAB\xCA\xB5\xC0\xFD\xCD\xF8\xBF\xA8"
    "\xBF\xDA\xC9\xE8\xB1\xB8\xB2\xCE\xCA\xFD\xC3\xE6\xB3\xAC\xD3\xB2\xBC\xFE\xC1\xBF"
    "\xC3\xDC\xC2\xEB\xC1\xEE\xA3\xA8\xA3\xA9";
constexpr std::size_t kUtf8CharacterBytes = 3;
constexpr std::size_t kGbkCharacterBytes = 2;
static_assert(kTitleCharactersInUtf8.size() / kUtf8CharacterBytes ==
              kTitleCharactersInGbk.size() / kGbkCharacterBytes);

/// GBK keeps ASCII as it is, and starts each other character with a byte above it.
bool startsGbkCharacter(char byte) {
  constexpr unsigned char kLastAscii = 0x7F;
  return static_cast<unsigned char>(byte) > kLastAscii;
}

std::optional<std::string_view> titleCharacterFromGbk(std::string_view character) {
  const std::size_t offset = kTitleCharactersInGbk.find(character);
  if (offset == std::string_view::npos || offset % kGbkCharacterBytes != 0) {
    return std::nullopt;
  }

  const std::size_t index = offset / kGbkCharacterBytes;
  return kTitleCharactersInUtf8.substr(index * kUtf8CharacterBytes, kUtf8CharacterBytes);
}

/// Returns nothing if the title holds a character that no known title has.
std::optional<std::string> titleFromGbk(std::string_view title) {
  std::string utf8;
  while (!title.empty()) {
    if (!startsGbkCharacter(title.front())) {
      utf8 += title.front();
      title.remove_prefix(1);
      continue;
    }

    const std::string_view gbk = title.substr(0, kGbkCharacterBytes);
    const auto character = titleCharacterFromGbk(gbk);
    if (!character) {
      return std::nullopt;
    }
    utf8 += *character;
    title.remove_prefix(gbk.size());
  }
  return utf8;
}

}  // namespace

std::optional<HostKey> hostKeyNamed(std::string_view word) {
  const std::string wanted = folded(word);
  for (const std::string_view name : kNames<HostKey>) {
    if (lower(name) == wanted) {
      return enumNamed<HostKey>(name);
    }
  }
  return std::nullopt;
}

std::optional<HostKey> hostKeyTitled(std::string_view title) {
  if (isVagueTitle(title)) {
    return HostKey::Name;
  }

  const std::string wanted = normalTitle(title);
  for (const KeyTitles& titles : kKeyTitles) {
    if (holds(split(titles.english, " "), wanted) || holds(split(titles.chinese, " "), wanted)) {
      return titles.key;
    }
  }
  return hostKeyNamed(wanted);
}

std::optional<HostKey> hostKeyNear(std::string_view title) {
  Strings candidates = namesOf<HostKey>();
  candidates.emplace_back("hostname");
  candidates.emplace_back("ipaddress");

  const auto meant = nearest(title, candidates);
  if (!meant) {
    return std::nullopt;
  }
  return hostKeyTitled(*meant);
}

std::string normalTitle(std::string_view title) {
  // Every known title is far shorter. The limit bounds the work on a file that is not a table.
  constexpr std::size_t kLongestTitle = 80;
  title = title.substr(0, kLongestTitle);

  std::string text = folded(titleFromGbk(title).value_or(std::string(title)));
  for (const std::string_view mark : {"*", ".", "\n", "(", ")", "（", "）"}) {
    text = replaced(text, mark, "");
  }
  return text;
}

bool isVagueTitle(std::string_view title) {
  return oneOf(normalTitle(title), {"host", "node", "server", "主机", "节点", "服务器"});
}

bool isPasswordTitle(std::string_view title) {
  return containsAny(normalTitle(title), {"pass", "pwd", "secret", "token", "密码", "口令"});
}

}  // namespace moeconf
