package game

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Tree makes a state tree of plain Go data, by reflection. Get is called at
// each reading, so it should return a pointer to data that already exists.
//
// A struct is a branch of the exported fields that have a `state:"key"` tag. A
// slice or array is a branch keyed by index, and a map by its integer or string
// keys; a dot in a key reads as an underscore. Integers, strings and booleans
// are leaves, a [Value] stands for itself, and a type with the method
// StateValue() Value for what that returns. A nil pointer is absent. A field
// that implements [Node] takes over from there.
func Tree[T any](get func() T) Node {
	return &mirror{
		typ: reflect.TypeFor[T](),
		get: func() reflect.Value { return reflect.ValueOf(get()) },
	}
}

type valuer interface{ StateValue() Value }

var (
	valueType  = reflect.TypeFor[Value]()
	valuerType = reflect.TypeFor[valuer]()
	nodeType   = reflect.TypeFor[Node]()
)

// A mirror is the node for one Go value, which get finds anew at each reading.
type mirror struct {
	typ    reflect.Type
	get    func() reflect.Value // Gives the zero Value while the path is absent.
	valuer bool
}

func newMirror(typ reflect.Type, get func() reflect.Value) Node {
	if !typ.Implements(nodeType) {
		return &mirror{typ: typ, get: get, valuer: typ.Implements(valuerType)}
	}
	return delegate(func() Node {
		v := get()
		if !follow(v).IsValid() {
			return nil
		}
		node, _ := reflect.TypeAssert[Node](v)
		return node
	})
}

func follow(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

func (m *mirror) Value() Value {
	held := m.get()
	v := follow(held)
	switch {
	case !v.IsValid():
		return Value{}
	case m.valuer:
		own, _ := reflect.TypeAssert[valuer](held)
		return own.StateValue()
	case v.CanInt():
		return Int(v.Int())
	case v.CanUint():
		return Int(int64(v.Uint()))
	case v.Kind() == reflect.String:
		return String(v.String())
	case v.Kind() == reflect.Bool:
		return Bool(v.Bool())
	case v.Type() == valueType:
		value, _ := reflect.TypeAssert[Value](v)
		return value
	}
	return Value{Kind: Branch}
}

func (m *mirror) Keys() []string {
	if m.Value().Kind != Branch {
		return nil
	}
	var keys []string
	switch v := follow(m.get()); v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if key := v.Type().Field(i).Tag.Get("state"); key != "" && follow(v.Field(i)).IsValid() {
				keys = append(keys, key)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if follow(v.Index(i)).IsValid() {
				keys = append(keys, strconv.Itoa(i))
			}
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			keys = append(keys, keyText(key))
		}
		numeric := v.Type().Key().Kind() != reflect.String
		slices.SortFunc(keys, func(a, b string) int {
			if numeric && len(a) != len(b) {
				return cmp.Compare(len(a), len(b))
			}
			return cmp.Compare(a, b)
		})
	default:
	}
	return keys
}

func keyText(key reflect.Value) string {
	switch {
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	}
	return strings.ReplaceAll(key.String(), ".", "_")
}

func (m *mirror) Child(key string) Node {
	typ := m.typ
	for typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	child, pick := picker(typ, key)
	if pick == nil {
		return nil
	}
	return newMirror(child, func() reflect.Value {
		if v := follow(m.get()); v.IsValid() {
			return pick(v)
		}
		return reflect.Value{}
	})
}

// picker returns the type under key in a value of type typ, and how to reach it.
func picker(typ reflect.Type, key string) (reflect.Type, func(reflect.Value) reflect.Value) {
	switch typ.Kind() {
	case reflect.Struct:
		for i := range typ.NumField() {
			if field := typ.Field(i); key != "" && field.Tag.Get("state") == key {
				return field.Type, func(v reflect.Value) reflect.Value { return v.Field(i) }
			}
		}
	case reflect.Slice, reflect.Array:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 {
			return typ.Elem(), func(v reflect.Value) reflect.Value {
				if i >= v.Len() {
					return reflect.Value{}
				}
				return v.Index(i)
			}
		}
	case reflect.Map:
		return typ.Elem(), mapPicker(typ.Key(), key)
	default:
	}
	return nil, nil
}

func mapPicker(typ reflect.Type, key string) func(reflect.Value) reflect.Value {
	want := reflect.New(typ).Elem()
	n, err := strconv.ParseInt(key, 10, 64)
	switch {
	case typ.Kind() == reflect.String:
		want.SetString(key)
	case err == nil && want.CanInt() && !want.OverflowInt(n):
		want.SetInt(n)
	case err == nil && n >= 0 && want.CanUint() && !want.OverflowUint(uint64(n)):
		want.SetUint(uint64(n))
	default:
		return nil
	}
	return func(v reflect.Value) reflect.Value {
		found := v.MapIndex(want)
		if found.IsValid() || !strings.Contains(key, "_") {
			return found
		}
		// The key may stand for one with dots. The least wins, so map order does not.
		least := ""
		for entry := v.MapRange(); entry.Next(); {
			if own := entry.Key().String(); keyText(entry.Key()) == key && (least == "" || own < least) {
				least, found = own, entry.Value()
			}
		}
		return found
	}
}

// A delegate is a node that is looked up anew at each reading, and is absent
// while the function returns nil.
type delegate func() Node

func (d delegate) Value() Value {
	if node := d(); node != nil {
		return node.Value()
	}
	return Value{}
}

func (d delegate) Keys() []string {
	if node := d(); node != nil {
		return node.Keys()
	}
	return nil
}

func (d delegate) Child(key string) Node {
	return delegate(func() Node {
		if node := d(); node != nil {
			return node.Child(key)
		}
		return nil
	})
}
