
Include "/tmp/t-turn/tests/io/geo/wedge.geo";
Mesh.SubdivisionAlgorithm = 2; Mesh 3;
Mesh.MshFileVersion = 2.2; Mesh.Binary = 0; Save "22-text.msh";
Mesh.MshFileVersion = 2.2; Mesh.Binary = 1; Save "22-binary.msh";
Mesh.MshFileVersion = 4.1; Mesh.Binary = 0; Save "41-text.msh";
Mesh.MshFileVersion = 4.1; Mesh.Binary = 1; Save "41-binary.msh";
