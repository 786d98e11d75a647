#pragma once

#include <array>

#include "render/sprite.h"

namespace gridcade::render::twinbee_sprites {

inline constexpr Sprite kShip(R"(
......K......
.....KWK.....
...KKK4KKK...
..K4WCCC33K..
KKK3CCCCc3KKK
RRK3CCCcc2KRr
Rr333ccc332rr
KK333333322KK
.K3BB333BB2K.
..K3333322K..
..KRRKKKRRK..
...KK...KK...)");

inline constexpr Sprite kOption(R"(
..111..
.14431.
1455431
1454331
1343321
.13221.
..111..)");

inline constexpr Sprite kShot(R"(
.W.
WWW
YWY
YWY
.Y.
.O.)");

// Indexed by Pattern.
inline constexpr std::array kEnemies = {
    Sprite(R"(
...K...K...
..KKKKKKK..
.K4433333K.
K443K3K332K
K3WWK3KWW2K
K3WK333KW2K
K333333322K
K33K333K22K
.K33KKK22K.
..KKKKKKK..)"),
    Sprite(R"(
..KG.G.GK..
...KGGGK...
..KKKgKKK..
.K5444443K.
K54WK4KW33K
K44WK4KW33K
K444444333K
.K44KKK33K.
..K44433K..
...KK3KK...
.....K.....)"),
    Sprite(R"(
KK.......KK
K4K.....K2K
K43KKKKK32K
K433333332K
.K3WW3WW2K.
.K3WK3KW2K.
..K33332K..
..K3YYY2K..
...K3Y2K...
....KKK....)"),
    Sprite(R"(
...KKKKK...
..KWCCCcK..
..KCKCKcK..
.KKCCCccKK.
K444333332K
K3Y33Y33Y2K
.K2222222K.
..KKKKKKK..)"),
    Sprite(R"(
.....K.....
....K4K....
KKKK443KKKK
K444433333K
.K4WK3KW2K.
..KWK3KWK..
..K33332K..
.K332K322K.
.K2KK.KK2K.
.KK.....KK.)"),
};

inline constexpr Sprite kBell(R"(
....KKK....
...KK3KK...
..K44433K..
.K4544332K.
.K4543332K.
.K4433332K.
.K4433322K.
K443333322K
K222222222K
.KKKK3KKKK.
....KKK....)");

inline constexpr Sprite kTurret(R"(
...KKKKK...
..KwwSSSK..
.KwSKKKSsK.
KwSKRRrKSsK
KwKRWRRrKsK
KSKRRKRrKsK
KSKrRRrrKsK
KSSKrrrKssK
.KSSKKKssK.
..KsssssK..
...KKKKK...)");

inline constexpr Sprite kBoss(R"(
.........KKKKKKK.........
......KKK4444433KKK......
.KK..K4455443333332K..KK.
KSwKK445443333333322KKwsK
KSwK44KKKK33333KKKK22KwsK
KSSK4KWWWWK333KWWWWK2KSsK
KsSK4KWWRRWK3KWRRWWK2KssK
.KKK3KWWRKWK3KWKRWWK2KKK.
KwSK33KKKKK333KKKKK22KSsK
KSSK33333333333333222KSsK
KSsKK33KKKKKKKKKKK22KKssK
KYYK.K3KWKWKWKWKWK2K.KYYK
KYOK.K22KKKKKKKKK22K.KOYK
.KK...KK222222222KK...KK.
........KKKKKKKKK........)");

inline constexpr Sprite kWave(R"(
.33....33.
3..3333..3)");

}  // namespace gridcade::render::twinbee_sprites
