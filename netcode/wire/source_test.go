package wire

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// source is what only the text of this package tells.
type source struct {
	// comments are by "Type" and by "Type.Field".
	comments  map[string]string
	constants []namedConstant
}

type namedConstant struct {
	name, file string
	// kind is the name of its type, if that is of this package.
	kind                  string
	value                 constant.Value
	comment, groupComment string
}

func readSource(t *testing.T) *source {
	names, err := filepath.Glob("*.go")
	testkit.Must(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
			testkit.Must(t, err)
			files = append(files, file)
		}
	}
	// The imports fail, and no constant that is wanted here depends on them.
	checked, _ := (&types.Config{Error: func(error) {}}).Check("wire", positions, files, nil)

	s := &source{comments: map[string]string{}}
	for _, file := range files {
		for _, declaration := range file.Decls {
			group, ok := declaration.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range group.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					s.addType(spec, group)
				case *ast.ValueSpec:
					s.addConstants(spec, group, checked.Scope(), positions.Position(spec.Pos()).Filename)
				}
			}
		}
	}
	return s
}

func (s *source) addType(spec *ast.TypeSpec, group *ast.GenDecl) {
	s.comments[spec.Name.Name], _, _ = strings.Cut(strings.TrimSpace(group.Doc.Text()), "\n\n")
	if record, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range record.Fields.List {
			if len(field.Names) > 0 {
				s.comments[spec.Name.Name+"."+field.Names[0].Name] = field.Doc.Text() + field.Comment.Text()
			}
		}
	}
}

func (s *source) addConstants(spec *ast.ValueSpec, group *ast.GenDecl, scope *types.Scope, file string) {
	for _, name := range spec.Names {
		if object, ok := scope.Lookup(name.Name).(*types.Const); ok {
			c := namedConstant{name: name.Name, file: file, value: object.Val(), comment: spec.Doc.Text(), groupComment: group.Doc.Text()}
			if named, ok := object.Type().(*types.Named); ok {
				c.kind = named.Obj().Name()
			}
			s.constants = append(s.constants, c)
		}
	}
}

// enums returns, for each type whose constants count up from 0, its name and then theirs.
func (s *source) enums() (enums [][]string) {
	for _, c := range s.constants {
		switch {
		case c.kind == "" || c.value.Kind() != constant.Int:
		case constant.Sign(c.value) == 0:
			enums = append(enums, []string{c.kind, c.name})
		case len(enums) > 0 && enums[len(enums)-1][0] == c.kind:
			last := &enums[len(enums)-1]
			if value, _ := constant.Int64Val(c.value); int(value) != len(*last)-1 {
				panic(c.name + " leaves a gap")
			}
			*last = append(*last, c.name)
		}
	}
	return enums
}
