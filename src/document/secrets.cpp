// Which names and values are secret, and masking them. secrets_in_text.cpp finds them in a text.
#include "document/secrets.hpp"

#include <algorithm>

#include "document/character_set.hpp"
#include "document/node.hpp"

namespace moeconf {
namespace {

/// The words of `HF_TOKEN2`, `api-key` or `tlsPkPwd`, in lower case and without digits.
Strings wordsOfName(std::string_view name) {
  Strings words;
  char previous = ' ';
  for (const char c : name) {
    const bool startsHump = previous >= 'a' && c <= 'Z';
    if (isLetter(c) && (!isLetter(previous) || startsHump)) {
      words.emplace_back();
    }
    if (isLetter(c)) {
      words.back() += lower({&c, 1});
    }
    previous = c;
  }
  return words;
}

// What the words of a name say about its value. Each list has a space around each word.

/// These mean a secret anywhere in a name, also when joined to another word: `PGPASSWORD`.
constexpr std::string_view kSecretEndings =
    " password passwords passwd passphrase sshpass secret credential credentials creds jwt"
    " authorization signature secretkey accountkey encryptionkey licensekey ";
/// These do so even across words. A flag may be cut short: `--api-k`.
constexpr std::string_view kSecretPhrases = " apik accesskey privatekey ";
/// These have other meanings too: a model reads tokens, and a compiler runs passes.
constexpr std::string_view kDoubtfulWords = " key pass pw pwd auth pat ak sk sig cookie ";
/// Next to one of these, a token is a piece of text, and a key is a label.
constexpr std::string_view kOtherMeanings =
    " max min num per first next last len length size count limit budget capacity threshold rate"
    " dim slot batch chunk parallel id ids timeout time ttl type mode method level list"
    " eos bos pad unk sep mask think stop start end enable disable use"
    " topology label public sort hash lookup custom fusion unknown missing misspelt repeated"
    " duplicate ";
constexpr std::string_view kHarmlessPhrases = " imagetoken videotoken cachekey ";
/// A name that ends in one of these says where the secret is.
constexpr std::string_view kPlacesOfSecrets = " file files path dir name ref url endpoint sock ";

bool isListedIn(std::string_view list, const std::string& word) {
  return contains(list, " " + word + " ");
}

bool hasPhraseOf(std::string_view list, std::string_view text) {
  return std::ranges::any_of(split(list, " "), [&](auto phrase) { return contains(text, phrase); });
}

bool endsWithAny(std::string_view text, const std::vector<std::string_view>& endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return text.ends_with(end); });
}

bool alwaysMeansSecret(const std::string& word) {
  static const auto kEndings = split(kSecretEndings, " ");
  return endsWithAny(word, kEndings);
}

bool mayMeanSecret(const std::string& word) {
  return word.ends_with("token") || isListedIn(kDoubtfulWords, word);
}

bool givesOtherMeaning(const std::string& word) {
  return isListedIn(kOtherMeanings, word);
}

/// A key in Base64 may start with a slash too, but it has capitals.
bool isPathOfKeyFile(std::string_view text) {
  static constexpr CharacterSet kPlainPath("abcdefghijklmnopqrstuvwxyz0123456789/._-");

  const bool isPlainPath = text.starts_with('/') && text.rfind('/') > 0 && kPlainPath.makesUp(text);
  return isPlainPath ||
         (contains(text, "/") && endsWithAny(text, {".txt", ".pem", ".key", ".json"}));
}

bool isSourceOfSecret(const Node& value) {
  return value["fromEnv"].present() || value["fromSecret"].present();
}

bool isVariableReference(std::string_view text) {
  if (text.starts_with("${") && text.ends_with('}')) {
    // What follows `:?` is a message.
    const std::string_view inner = text.substr(2, text.size() - 3);
    return isVariableName(inner.substr(0, inner.find(":?")));
  }
  return text.starts_with('$') && isVariableName(text.substr(1));
}

bool isWhollySecret(std::string_view name, const Node& value) {
  return value.isScalar() && isSecretName(name) && canBeSecret(value.text());
}

/// The name that counts for a child: all that is below a secret name is secret. A list of
/// variables or a patch gives the name of a `value` beside it.
std::string_view nameOfChild(std::string_view name, const Node& parent, const Node& child) {
  if (isSecretName(name)) {
    return name;
  }
  if (child.key() == "value" && parent["name"].isString()) {
    return parent["name"].text();
  }
  return child.key();
}

/// In a list of arguments, a flag names the items after it.
std::string_view flagAfter(std::string_view flag, const Node& item) {
  if (!item.text().starts_with("--")) {
    return flag;
  }
  if (contains(item.text(), "=")) {
    return {};
  }
  return item.text();
}

/// Calls `action` with each scalar that may hold a secret, and the name that counts for it.
template <class Tree, class Action>
void forEachNamedScalar(std::string_view name, Tree& value, const Action& action) {
  if (value.isScalar()) {
    action(name, value);
    return;
  }
  if (isSourceOfSecret(value)) {
    return;
  }

  std::string flag;
  for (Tree& child : value) {
    const bool isArgument = !flag.empty() && !child.text().starts_with("--");
    const std::string childName(isArgument ? flag : nameOfChild(name, value, child));
    if (value.isArray() && !isSecretName(name)) {
      flag = std::string(flagAfter(flag, child));
    }
    forEachNamedScalar(childName, child, action);
  }
}

/// A sentence may have the piece with a character added, or with one taken out.
bool sharesStartOrEnd(std::string_view secret, std::string_view piece) {
  constexpr std::size_t kTellingSize = 10;
  const std::size_t size = std::min(piece.size(), kTellingSize);
  return contains(secret, piece.substr(0, size)) ||
         contains(secret, piece.substr(piece.size() - size));
}

/// A plain word in a sentence is more likely the sentence's own than a piece of a secret.
bool isPlainWord(std::string_view word) {
  constexpr std::size_t kLongestPlainWord = 14;
  static constexpr CharacterSet kLowerCase("abcdefghijklmnopqrstuvwxyz");
  return word.size() <= kLongestPlainWord && kLowerCase.makesUp(word);
}

}  // namespace

bool isSecretName(std::string_view name) {
  const std::string_view key = name.substr(name.find_last_of("./") + 1);
  const Strings words = wordsOfName(key);
  if (words.empty() || isListedIn(kPlacesOfSecrets, words.back()) ||
      oneOf(key, {"fromSecret", "PWD"})) {
    return false;
  }

  const std::string joined = join(words, "");
  if (hasPhraseOf(kSecretPhrases, joined) || std::ranges::any_of(words, alwaysMeansSecret)) {
    return true;
  }
  if (std::ranges::none_of(words, mayMeanSecret) || key == "key" ||
      std::ranges::any_of(words, givesOtherMeaning) || hasPhraseOf(kHarmlessPhrases, joined)) {
    return false;
  }

  // People add to the name of a variable, as in `HF_TOKEN_PROD`. An engine's option is fixed.
  const bool isVariable = std::ranges::none_of(key, [](char c) { return c >= 'a' && c <= 'z'; });
  return isVariable || mayMeanSecret(words.back());
}

bool canBeSecret(std::string_view text) {
  const bool isTag = text.starts_with('<') && text.ends_with('>');
  return !text.empty() && text != kMask && !parseSwitch(text) && !spellsNull(text) && !isTag &&
         !isPathOfKeyFile(text) && !isVariableReference(text);
}

bool holdsSecret(std::string_view name, const Node& value) {
  bool found = false;
  forEachNamedScalar(name, value, [&](std::string_view key, const Node& scalar) {
    found = found || isWhollySecret(key, scalar) || !secretsIn(scalar.text()).empty();
  });
  return found;
}

Node masked(std::string_view name, Node value) {
  forEachNamedScalar(name, value, [](std::string_view key, Node& scalar) {
    if (isWhollySecret(key, scalar)) {
      scalar.become(Node(kMask, scalar.origin));
    } else if (const auto secrets = secretsIn(scalar.text()); !secrets.empty()) {
      scalar.become(Node(maskedPart(scalar.text(), secrets), scalar.origin));
    }
  });
  return value;
}

std::string masked(std::string_view text) {
  return maskedPart(text, secretsIn(text));
}

std::string maskedPart(std::string_view part, const std::vector<std::string_view>& secrets) {
  const char* position = part.data();
  const char* const end = part.data() + part.size();
  const auto endsBefore = [&](std::string_view secret) {
    return secret.data() + secret.size() <= position;
  };

  std::string result;
  auto secret = std::ranges::partition_point(secrets, endsBefore);
  for (; secret != secrets.end() && secret->data() < end; ++secret) {
    result.append(position, std::max(position, secret->data()));
    result += kMask;
    position = std::min(end, secret->data() + secret->size());
  }
  return result.append(position, end);
}

std::string withoutRepeating(std::string_view sentence,
                             const std::vector<std::string_view>& secrets) {
  // A shorter piece tells nothing, and is in many sentences by chance.
  constexpr std::size_t kShortestPiece = 4;
  static constexpr CharacterSet kBetweenPieces(" \t\n'\"`\\,;:=@/$.()[]{}");

  std::string text(sentence);
  for (const std::string_view secret : secrets) {
    const bool hasPieces = kBetweenPieces.textBefore(secret).size() < secret.size();
    if (hasPieces && secret.size() >= kShortestPiece) {
      text = replaced(text, secret, kMask);
    }
  }
  sentence = text;

  std::vector<std::string_view> repeated;
  for (std::size_t start = 0; start < sentence.size();) {
    const std::string_view piece = kBetweenPieces.textBefore(sentence.substr(start));
    const bool isQuoted = start > 0 && holds(std::string_view("'\"$"), sentence[start - 1]);
    const bool mayBeOwnWord = isPlainWord(piece) && !isQuoted;
    const auto isRepeated = [&](std::string_view secret) {
      return mayBeOwnWord ? secret == piece : sharesStartOrEnd(secret, piece);
    };
    if (piece.size() >= kShortestPiece && std::ranges::any_of(secrets, isRepeated)) {
      repeated.push_back(piece);
    }
    start += piece.size() + 1;
  }
  return maskedPart(sentence, repeated);
}

}  // namespace moeconf
