#include "site/host_keys.hpp"

namespace moeconf {
namespace {

/// Titles by key, in the order of `HostKey`.
constexpr std::array<std::string_view, kNames<HostKey>.size()> kTitles = {
    "hostname nodename servername 名称 主机名 主机名称 节点名 节点名称 服务器名 服务器名称",
    "ip ipaddress ipaddr addr ipv4 ipv6 hostip nodeip serverip hostaddress internalip managementip "
    "mgmtip "
    "ansiblehost 地址 ip地址 主机ip 节点ip 服务器ip 主机地址 管理ip 管理地址 业务ip 业务地址",
    "interface ifname nicname 网卡 网卡名 网卡名称 网口",
    "角色",
    "实例",
    "hccn",
    "deviceip npuip npuips deviceaddress deviceaddresses 设备ip 设备地址 卡ip npu地址 参数面ip",
    "superdeviceid sdid",
    "superpodid 超节点 超节点id",
    "硬件",
    "npus npunum npucount devicecount 卡数 设备数 设备数量 npu数量"};

/// Spreadsheets on Chinese Windows save GBK. These are the characters of our titles, in both
/// encodings.
constexpr std::string_view kCharacters =
    "主机名称节点服务器地址管理业角色实例网卡口设备参数面超硬件量密码令（）";
constexpr std::string_view kCharactersInGbk =
    "\xD6\xF7\xBB\xFA\xC3\xFB\xB3\xC6\xBD\xDA\xB5\xE3\xB7\xFE\xCE\xF1\xC6\xF7\xB5\xD8\xD6\xB7\xB9"
    "\xDC"
    "\xC0\xED\xD2\xB5\xBD\xC7\xC9\xAB\xCA\xB5\xC0\xFD\xCD\xF8\xBF\xA8\xBF\xDA\xC9\xE8\xB1\xB8\xB2"
    "\xCE"
    "\xCA\xFD\xC3\xE6\xB3\xAC\xD3\xB2\xBC\xFE\xC1\xBF\xC3\xDC\xC2\xEB\xC1\xEE\xA3\xA8\xA3\xA9";
static_assert(kCharacters.size() / 3 == kCharactersInGbk.size() / 2);

/// Nothing if it holds a character that none of our titles has.
std::optional<std::string> titleFromGbk(std::string_view title) {
  std::string result;
  for (std::size_t at = 0; at < title.size(); ++at) {
    if (static_cast<unsigned char>(title[at]) < 0x80) {
      result += title[at];
      continue;
    }
    const std::size_t found = kCharactersInGbk.find(title.substr(at++, 2));
    if (found == std::string_view::npos || found % 2 != 0) {
      return std::nullopt;
    }
    result += kCharacters.substr(found / 2 * 3, 3);
  }
  return result;
}

}  // namespace

std::optional<HostKey> hostKey(std::string_view word) {
  const std::string wanted = folded(word);
  for (const std::string_view name : kNames<HostKey>) {
    if (lower(name) == wanted) {
      return enumNamed<HostKey>(name);
    }
  }
  return std::nullopt;
}

std::string plainTitle(std::string_view title) {
  constexpr std::size_t kLongestTitle = 80;
  title = title.substr(0, kLongestTitle);
  std::string text = folded(titleFromGbk(title).value_or(std::string(title)));
  for (const std::string_view mark : {"*", ".", "\n", "(", ")", "（", "）"}) {
    text = replaced(text, mark, "");
  }
  return text;
}

std::optional<HostKey> hostKeyTitled(std::string_view title) {
  if (isVagueTitle(title)) {
    return HostKey::Name;
  }
  const std::string wanted = plainTitle(title);
  for (std::size_t key = 0; key < kTitles.size(); ++key) {
    if (holds(split(kTitles.at(key), " "), wanted)) {
      return static_cast<HostKey>(key);
    }
  }
  return hostKey(wanted);
}

bool isVagueTitle(std::string_view title) {
  return oneOf(plainTitle(title), {"host", "node", "server", "主机", "节点", "服务器"});
}

bool isSecretTitle(std::string_view title) {
  const std::string text = plainTitle(title);
  return std::ranges::any_of(Words{"pass", "pwd", "secret", "token", "密码", "口令"},
                             [&](std::string_view word) { return contains(text, word); });
}

std::optional<HostKey> hostKeyNear(std::string_view title) {
  Strings names = namesOf<HostKey>();
  names.insert(names.end(), {"hostname", "ipaddress"});
  const auto name = nearest(title, names);
  return name ? hostKeyTitled(*name) : std::nullopt;
}

}  // namespace moeconf
