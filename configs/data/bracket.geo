// An angle bracket, in metres. Mesh it with: gmsh -2 bracket.geo
h = 0.008;
Point(1) = {0, 0, 0, h};
Point(2) = {0.12, 0, 0, h};
Point(3) = {0.12, 0.03, 0, h};
Point(4) = {0.045, 0.03, 0, h / 4};
Point(5) = {0.045, 0.045, 0, h};  // the centre of the fillet
Point(6) = {0.03, 0.045, 0, h / 4};
Point(7) = {0.03, 0.09, 0, h};
Point(8) = {0, 0.09, 0, h};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 4};
Circle(4) = {4, 5, 6};
Line(5) = {6, 7};
Line(6) = {7, 8};
Line(7) = {8, 1};
Curve Loop(1) = {1:7};
Plane Surface(1) = {1};

Physical Curve("ceiling") = {6};
Physical Curve("tip") = {2};
Physical Surface("steel") = {1};
