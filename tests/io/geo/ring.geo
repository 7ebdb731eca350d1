// A ring between the radii 0.5 and 1, in 2 x 9 elements, and in 3D 2 layers from z = 0 to 1. With turn = -1
// the elements are left-handed.
DefineConstant[dimension = 3, turn = 1];
Point(1) = {0, 0, 0};
For i In {0:2}
  Point(10 + i) = {Cos(2 * Pi * i / 3) / 2, turn * Sin(2 * Pi * i / 3) / 2, 0};
  Point(20 + i) = {Cos(2 * Pi * i / 3), turn * Sin(2 * Pi * i / 3), 0};
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:2}
  Circle(10 + i) = {10 + i, 1, 10 + (i + 1) % 3};
  Circle(20 + i) = {20 + i, 1, 20 + (i + 1) % 3};
  Curve Loop(1 + i) = {30 + i, 20 + i, -(30 + (i + 1) % 3), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Transfinite Curve{10:12, 20:22} = 4;
Transfinite Curve{30:32} = 3;
Transfinite Surface{1:3};
Recombine Surface{1:3};
If (dimension == 3)
  side[] = Extrude {0, 0, 1} {Surface{1:3}; Layers{2}; Recombine;};
  Physical Volume(1) = Volume{:};
  Physical Surface("inner", 1) = {side[5], side[11], side[17]};
  Physical Surface("outer", 2) = {side[3], side[9], side[15]};
  Physical Surface("bottom", 3) = {1:3};
  Physical Surface("top", 4) = {side[0], side[6], side[12]};
Else
  Physical Surface(1) = {1:3};
  Physical Curve("inner", 1) = {10:12};
  Physical Curve("outer", 2) = {20:22};
EndIf
