// Package wire defines the messages that travel on the reliable streams.
//
// A message is a MessagePack array: its type, then its fields. Fields are only ever
// added at the end: a reader skips those it does not know, and takes missing ones as zero,
// so a writer leaves trailing zeros out.
// Each message lists its fields once, with their limits, for both directions.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
)

// ErrUnknownType means a well-formed message from a later version. Skip it.
var ErrUnknownType = errors.New("unknown message type")

// RequestError is a message that is malformed after its Request, and so can be refused.
type RequestError struct {
	Request Request
	cause   error
}

func (e *RequestError) Error() string { return e.cause.Error() }

// Message is any of this package's messages, by pointer.
type Message interface {
	fields(c *Codec)
}

// messageTypes gives each message its number on the wire. Numbers are never reused.
var messageTypes = map[uint8]Message{
	1: (*Hello)(nil), 2: (*Welcome)(nil), 3: (*Goodbye)(nil),

	10: (*ListPlayers)(nil), 11: (*Players)(nil), 12: (*Challenge)(nil), 13: (*Challenged)(nil),
	14: (*Answer)(nil), 15: (*Join)(nil), 16: (*Leave)(nil), 17: (*Ticket)(nil), 18: (*Reply)(nil),
	19: (*ChallengeEnded)(nil), 20: (*Rejoin)(nil), 21: (*Outcome)(nil), 22: (*Spectate)(nil), 23: (*Summoned)(nil), 24: (*Moved)(nil),

	30: (*Admitted)(nil), 31: (*Field)(nil), 32: (*Fielded)(nil), 33: (*Spawned)(nil), 34: (*Visuals)(nil),
	35: (*Withdraw)(nil), 36: (*Removed)(nil), 37: (*Retreat)(nil), 38: (*Focus)(nil), 39: (*Foci)(nil),
	40: (*Member)(nil), 41: (*Result)(nil), 42: (*CaughtUp)(nil), 43: (*Party)(nil), 44: (*Stage)(nil),
	45: (*Ready)(nil), 46: (*Resume)(nil), 47: (*Resumed)(nil), 48: (*Batch)(nil),

	50: (*Action)(nil), 51: (*Hit)(nil), 52: (*Damage)(nil), 53: (*Correction)(nil), 54: (*Refusal)(nil),
	55: (*Mount)(nil), 57: (*Object)(nil), 58: (*Drop)(nil), 59: (*PickUp)(nil),

	60: (*Subscribe)(nil), 61: (*Entry)(nil), 62: (*ShowItems)(nil), 63: (*DataChange)(nil), 64: (*Command)(nil),
	65: (*ModMessage)(nil), 66: (*Undelivered)(nil),

	70: (*Announce)(nil), 71: (*Arrived)(nil), 72: (*Lobby)(nil), 73: (*Configure)(nil), 74: (*ReportStatus)(nil),
	75: (*ListReports)(nil), 76: (*Reports)(nil), 77: (*JoinGuild)(nil), 78: (*SetCharacter)(nil), 79: (*SetBlock)(nil),
	80: (*GetProfile)(nil), 81: (*Profile)(nil), 82: (*SetWorld)(nil), 83: (*ListPlaces)(nil), 84: (*Places)(nil), 85: (*Visit)(nil),

	90: (*OpenEncounter)(nil), 91: (*Encounter)(nil), 92: (*JoinEncounter)(nil), 93: (*StartBattle)(nil), 94: (*EndEncounter)(nil),
	95: (*EncounterEnded)(nil), 96: (*Approach)(nil), 97: (*Dialog)(nil), 98: (*Offer)(nil), 99: (*Terms)(nil), 100: (*AcceptOffer)(nil),

	110: (*Loot)(nil), 111: (*DropLoot)(nil), 112: (*ClaimLoot)(nil), 113: (*LootTaken)(nil), 114: (*Receipt)(nil),
	115: (*Seen)(nil), 116: (*Award)(nil),

	120: (*Equip)(nil), 121: (*Work)(nil), 122: (*Relocate)(nil), 123: (*Relocated)(nil), 124: (*Pace)(nil), 125: (*TimeScale)(nil),

	130: (*Lend)(nil), 131: (*Proposed)(nil), 132: (*Consent)(nil), 133: (*Lent)(nil), 134: (*CannotSpawn)(nil), 135: (*Unspawned)(nil), 136: (*Muster)(nil),

	140: (*GetResult)(nil), 141: (*Recalled)(nil), 142: (*OpenMap)(nil), 143: (*MapOpened)(nil), 144: (*MapFull)(nil),

	150: (*Share)(nil), 151: (*Shared)(nil), 152: (*Fetch)(nil), 153: (*Pull)(nil), 154: (*FileBlock)(nil), 155: (*Fetched)(nil), 156: (*EndTransfer)(nil),
}

var typeNumbers = func() map[reflect.Type]uint8 {
	numbers := map[reflect.Type]uint8{}
	for number, message := range messageTypes {
		numbers[reflect.TypeOf(message)] = number
	}
	return numbers
}()

// Codec encodes and decodes messages. The zero value is ready; it is not safe for concurrent use.
type Codec struct {
	output  bytes.Buffer
	input   bytes.Reader
	encoder *msgpack.Encoder
	decoder *msgpack.Decoder

	decoding bool
	// count is the fields of the present array that were written, or that are left to read.
	count int
	// starts holds where each field written of the open records begins.
	starts []int
	err    error
}

// Encode returns a message's bytes, which are valid until the next call. It fails if the message breaks a limit.
func (c *Codec) Encode(message Message) ([]byte, error) {
	if c.encoder == nil {
		c.encoder = msgpack.NewEncoder(&c.output)
	}
	c.output.Reset()
	c.decoding, c.err, c.starts = false, nil, c.starts[:0]
	number := typeNumbers[reflect.TypeOf(message)]
	c.record(func() {
		integer(c, &number)
		message.fields(c)
	})
	if c.err != nil {
		return nil, fmt.Errorf("%s: %w", reflect.TypeOf(message).Elem().Name(), c.err)
	}
	return c.output.Bytes(), nil
}

// Decode parses bytes from the network. The message shares no memory with them.
func (c *Codec) Decode(data []byte) (Message, error) {
	if rest, ok := skipValue(data, maxDepth); !ok || len(rest) > 0 {
		return nil, errors.New("not one whole MessagePack value")
	}
	c.input.Reset(data)
	if c.decoder == nil {
		c.decoder = msgpack.NewDecoder(&c.input)
	}
	c.decoding, c.err, c.count = true, nil, 1
	var message Message
	c.record(func() {
		var number uint32
		integer(c, &number)
		if prototype := messageTypes[uint8(number)]; prototype != nil && number <= math.MaxUint8 {
			message = reflect.New(reflect.TypeOf(prototype).Elem()).Interface().(Message)
			message.fields(c)
		}
	})
	c.input.Reset(nil)
	switch {
	case c.err != nil && message != nil && RequestOf(message) != 0:
		return nil, &RequestError{RequestOf(message), c.err}
	case c.err != nil:
		return nil, c.err
	case message == nil:
		return nil, ErrUnknownType
	}
	return message, nil
}

// Marshal encodes one message into fresh memory.
func Marshal(message Message) ([]byte, error) { return new(Codec).Encode(message) }

// Unmarshal decodes one message.
func Unmarshal(data []byte) (Message, error) { return new(Codec).Decode(data) }

// RequestOf returns the request that a message makes or answers, or 0.
func RequestOf(message Message) Request {
	if field := requestField(message); field.IsValid() {
		return Request(field.Uint())
	}
	return 0
}

// SetRequest numbers a message that has a Request.
func SetRequest(message Message, request Request) { requestField(message).SetUint(uint64(request)) }

func requestField(message Message) reflect.Value {
	if outcome, ok := message.(*Outcome); ok {
		message = &outcome.Ticket
	}
	if value := reflect.ValueOf(message).Elem(); value.NumField() > 0 && value.Field(0).Type() == reflect.TypeFor[Request]() {
		return value.Field(0)
	}
	return reflect.Value{}
}
