#pragma once

#include "site/host_titles.hpp"

// The words of known titles. Each list is separated by spaces, and its words are in their normal
// form: lower case, and without punctuation. gbk.cpp must know each Chinese character.
namespace moeconf::titles {

struct WholeTitles {
  TitleMeaning meaning;
  std::string_view words;
};

/// The spec's own names of the keys are exact titles too.
inline constexpr auto kWholeTitles = std::to_array<WholeTitles>({
    {{HostKey::Name, TitleRank::Vague}, "host node server 主机 节点 服务器"},
    {{HostKey::Name, TitleRank::Exact},
     "hostname nodename servername 名称 主机名 主机名称 节点名 节点名称 服务器名 服务器名称"},
    {{HostKey::Address, TitleRank::Exact},
     "ip ipaddress ipaddr addr ipv4 ipv6 hostip nodeip serverip hostaddress internalip "
     "地址 ip地址 主机ip 节点ip 服务器ip 主机地址"},
    {{HostKey::Address, TitleRank::Management}, "ansiblehost ansiblesshhost"},
    {{HostKey::Nic, TitleRank::Exact}, "interface ifname nicname 网卡 网卡名 网卡名称 网口"},
    {{HostKey::Role, TitleRank::Exact}, "角色"},
    {{HostKey::Role, TitleRank::Likely}, "noderole hostrole pdrole 节点角色 pd角色"},
    {{HostKey::Instance, TitleRank::Exact}, "实例"},
    {{HostKey::HccnConf, TitleRank::Exact}, "hccn"},
    {{HostKey::DeviceIps, TitleRank::Exact},
     "deviceip npuip npuips deviceaddress deviceaddresses 设备ip 设备地址 卡ip npu地址 参数面ip"},
    {{HostKey::DeviceIps, TitleRank::Likely},
     "deviceipaddresses npuipaddress npuipaddresses npuaddress npuaddresses "
     "npuip地址 npu卡ip 卡ip地址 参数面ip地址 参数面地址"},
    {{HostKey::SuperDeviceIds, TitleRank::Exact}, "superdeviceid sdid"},
    {{HostKey::SuperPod, TitleRank::Exact}, "superpodid 超节点 超节点id"},
    {{HostKey::Hardware, TitleRank::Exact}, "硬件"},
    {{HostKey::Devices, TitleRank::Exact},
     "npus npunum npucount devicecount 卡数 设备数 设备数量 npu数量"},
    {{HostKey::Devices, TitleRank::Likely}, "numberofnpus npu数 npu卡数"},
});

// Any other title of an address or an interface is a noun, with a network before or after it.

struct Nouns {
  HostKey key;
  std::string_view words;
};

inline constexpr auto kNouns = std::to_array<Nouns>({
    {HostKey::Address, "ip ipaddress ipaddr address addr ipv4 ipv4address ip地址 ipv4地址 地址"},
    {HostKey::Nic,
     "nic nicname interface interfacename ifname iface netdev networkinterface networkcard "
     "networkinterfacename networkadapter 网卡 网卡名 网卡名称 网口 网口名 网口名称 网络接口"},
});

struct Networks {
  TitleRank rank;
  std::string_view words;
};

inline constexpr auto kNetworks = std::to_array<Networks>({
    {TitleRank::Service,
     "service serviceplane servicenetwork business businessplane businessnetwork data dataplane "
     "业务 业务面 业务网 业务网络 业务平面 数据面"},
    {TitleRank::Likely,
     "host node server machine internal private net socket 主机 节点 服务器 机器 内网"},
    {TitleRank::Management,
     "management managementplane managementnetwork mgmt mgt admin ssh "
     "管理 管理面 管理网 管理网络 管理平面 带内 带内管理"},
});

// A title that contains one of these words is of that kind.

inline constexpr std::string_view kPasswordWords = "pass pwd secret token 密码 口令";
inline constexpr std::string_view kOtherAddressWords =
    "bmc ipmi idrac oob outofband gateway mask dns ntp detect 带外 网关 掩码";

}  // namespace moeconf::titles
