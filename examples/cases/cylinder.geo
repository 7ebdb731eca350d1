// Schaefer and Turek's cylinder in a channel: an O-grid inside a 3 x 3 pattern of blocks.
// gmsh -2 cylinder.geo writes cylinder.msh.
x[] = {0, 0.1, 0.3, 2.2};  nx[] = {1, 3, 12};  growth[] = {1, 1, 1.13};
y[] = {0, 0.1, 0.3, 0.41}; ny[] = {1, 3, 1};
centre = 0.2; radius = 0.05; rings = 2;

// Point 1 + i + 4 j is (x[i], y[j]). From it, line 100 + its number runs along x, and 200 + its number along y.
For j In {0:3}
  For i In {0:3}
    p = 1 + i + 4*j;
    Point(p) = {x[i], y[j], 0};
    If (i > 0)
      Line(99 + p) = {p - 1, p};
      Transfinite Curve{99 + p} = nx[i - 1] + 1 Using Progression growth[i - 1];
    EndIf
    If (j > 0)
      Line(196 + p) = {p - 4, p};
      Transfinite Curve{196 + p} = ny[j - 1] + 1;
    EndIf
    If (i > 0 && j > 0 && p != 11)
      Curve Loop(p) = {95 + p, 196 + p, -(99 + p), -(195 + p)};
      Plane Surface(p) = {p};
    EndIf
  EndFor
EndFor

// The middle block holds the cylinder.
corner[] = {6, 7, 11, 10}; side[] = {106, 207, -110, -206};
Point(20) = {centre, centre, 0};
For k In {0:3}
  angle = (2*k - 3)*Pi/4;
  Point(21 + k) = {centre + radius*Cos(angle), centre + radius*Sin(angle), 0};
  Line(21 + k) = {21 + k, corner[k]};
EndFor
For k In {0:3}
  next = 21 + (k + 1)%4;
  Circle(31 + k) = {21 + k, 20, next};
  Curve Loop(21 + k) = {21 + k, side[k], -next, -(31 + k)};
  Plane Surface(21 + k) = {21 + k};
EndFor
Transfinite Curve{21:24} = rings + 1 Using Progression 1.6;
Transfinite Curve{31:34} = nx[1] + 1;
Transfinite Surface{:};
Recombine Surface{:};

Physical Curve("inlet") = {201, 205, 209};
Physical Curve("outlet") = {204, 208, 212};
Physical Curve("walls") = {101:103, 113:115};
Physical Curve("cylinder") = {31:34};
Physical Surface("fluid") = Surface{:};
Mesh.ElementOrder = 4;
