// A periodic pipe of diameter 1 along z: a square core inside rings of elements.
length = 4; layers = 14; // along the pipe
across = 4; rings = 3;   // elements along a side of the core, and from the core to the wall
core = 0.3;              // radius of the core's corners

Point(1) = {0, 0, 0};
For k In {0:3}
  c = Cos(k*Pi/2); s = Sin(k*Pi/2);
  Point(10 + k) = {core*c, core*s, 0};
  Point(20 + k) = {c/2, s/2, 0};
  Point(30 + k) = {core*(s - c), -core*(s + c), 0}; // centre of the arc that bows a side of the core
  Line(30 + k) = {10 + k, 20 + k};
EndFor
For k In {0:3}
  next = (k + 1)%4;
  Circle(10 + k) = {10 + k, 30 + k, 10 + next};
  Circle(20 + k) = {20 + k, 1, 20 + next};
  Curve Loop(1 + k) = {30 + k, 20 + k, -(30 + next), -(10 + k)};
  Plane Surface(1 + k) = {1 + k};
EndFor
Curve Loop(5) = {10:13};
Plane Surface(5) = {5};
Transfinite Curve{10:13, 20:23} = across + 1;
Transfinite Curve{30:33} = rings + 1 Using Progression 0.6; // thinner towards the wall
Transfinite Surface{1:5};
Recombine Surface{1:5};

// For each block, Extrude lists the far end, the volume and the four sides.
made[] = Extrude {0, 0, length} { Surface{1:5}; Layers{layers}; Recombine; };
Physical Surface("wall") = made[{3:21:6}];
Physical Surface("inlet") = {1:5};
Physical Surface("outlet") = made[{0:24:6}];
Physical Volume("fluid") = made[{1:25:6}];
Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
