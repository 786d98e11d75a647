// The sprites that face a way face right.
#pragma once

#include "render/sprite.h"

namespace gridcade::render::crush_roller_sprites {

// Seen from above, with its bristles trailing and wet with the hue.
inline constexpr Sprite kBrush(R"(
KKKKKKK......
K33YYwSK.....
.K3yywSRK....
K33YYwSRRK...
.K3yywWWRRKK.
K33YYwWKRRRRK
.K3yywSRRRKRK
K33YYwWKRRRRK
.K3yywWWrrKK.
K33YYwSrrK...
.K3yywSrK....
K33YYwSK.....
KKKKKKK......)");

inline constexpr Sprite kFishSwimming(R"(
.....KKK.....
....K222KK...
KK..K33333K..
K2KK333WWW3K.
K22K333WWK33K
.K23333WWK33K
.K2333233333K
.K23322333KK.
K22K3444443K.
K2KKK44444K..
KK...KKKKK...)");

inline constexpr Sprite kFishGulping(R"(
.....KKK.....
....K222KK...
....K33333K..
.KKK333WWW3K.
.K2K333WWK33K
.K23333WWK3KK
.K2332233KK..
.K23332333KK.
.K2K3444443K.
.KKKK44444K..
.....KKKKK...)");

inline constexpr Sprite kCat(R"(
.KK.......KK.
.KPK.....KPK.
.KP3KKKKK3PK.
.K333232333K.
K33333333333K
K33WK333KW33K
K33WK333KW33K
K33333P33333K
K4K34WKW43K4K
.K44WWWWW44K.
..KKKKKKKKK..)");

inline constexpr Sprite kPawPrints(R"(
n.n.....
.nn.....
nnn.....
.....n.n
.....nn.
.....nnn)");

// It lies across a bridge that runs east and west.
inline constexpr Sprite kRoller(R"(
...KKK...
.KKwSsKK.
K5433321K
K5433321K
KWWWWwwSK
K5433321K
K5433321K
KWWWWwwSK
K5433321K
K5433321K
KWWWWwwSK
K5433321K
K5433321K
.KKwSsKK.
...KKK...)");

inline constexpr Sprite kLife(R"(
...R...
...R...
..RRR..
.wwwww.
.YYYYY.
.YyYyY.
.33333.
.3.3.3.)");

}  // namespace gridcade::render::crush_roller_sprites
