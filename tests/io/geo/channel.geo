// The unit cube or square in 3 x 3 (x 3) elements, moved by `offset`, with walls at both ends of y.
DefineConstant[dimension = 3, offset = 0, linked = 1, named = 1];
Point(1) = {offset, 2 * offset, 0};
Extrude {1, 0, 0} {Point{1}; Layers{3};}
Extrude {0, 1, 0} {Curve{1}; Layers{3}; Recombine;}
If (dimension == 3)
  side[] = Extrude {0, 0, 1} {Surface{5}; Layers{3}; Recombine;};
  Physical Volume("fluid", 1) = {side[1]};
  Physical Volume("fluid again", 2) = {side[1]};
  Physical Surface("lower wall", 3) = {side[2]};
  Physical Surface("upper wall", 4) = {side[4]};
  If (named)
    Physical Surface("inlet", 1) = {side[5]};
    Physical Surface("outlet", 2) = {side[3]};
    Physical Surface("back", 5) = {5};
    Physical Surface("front", 6) = {side[0]};
  EndIf
  If (linked)
    Periodic Surface{side[3]} = {side[5]} Translate{1, 0, 0};
    Periodic Surface{side[0]} = {5} Translate{0, 0, 1};
  EndIf
Else
  Physical Surface("fluid", 1) = {5};
  Physical Curve("inlet", 1) = {3};
  Physical Curve("outlet", 2) = {4};
  Physical Curve("lower wall", 3) = {1};
  Physical Curve("upper wall", 4) = {2};
  If (linked)
    Periodic Curve{4} = {3} Translate{1, 0, 0};
  EndIf
EndIf
