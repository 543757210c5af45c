package wire

// TransferID is a sender's own number for a file that it shares.
type TransferID uint32

// FileInfo describes a shared file.
type FileInfo struct {
	ID        TransferID
	Name      string
	SizeBytes uint32
	SHA256    []byte
}

func (f *FileInfo) fields(c *Codec) {
	integer(c, &f.ID)
	text(c, &f.Name, MaxTextBytes)
	integer(c, &f.SizeBytes)
	c.blob(&f.SHA256, MaxTokenBytes)
}

// Blocks returns how many it has. All but the last have BlockBytes.
func (f *FileInfo) Blocks() uint32 {
	return uint32((uint64(f.SizeBytes) + BlockBytes - 1) / BlockBytes)
}

// BytesBefore returns where a block begins, or the size if it is past the end.
func (f *FileInfo) BytesBefore(block uint32) int64 {
	return min(int64(block)*BlockBytes, int64(f.SizeBytes))
}

// Share offers a file to others in the lobby. Its sender says it again on each new connection, with those who have yet to finish.
type Share struct {
	Request Request
	File    FileInfo
	To      []ClientID
}

func (m *Share) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.File.fields(c) })
	list(c, &m.To, MaxReceivers, integer)
}

// Shared tells a receiver of a file, at first and on each new connection. It answers with a Fetch that Begins, or an EndTransfer.
type Shared struct {
	From ClientID
	Name string
	File FileInfo
}

func (m *Shared) fields(c *Codec) {
	integer(c, &m.From)
	text(c, &m.Name, MaxPlayerNameBytes)
	c.record(func() { m.File.fields(c) })
}

// Fetch says how many blocks a receiver has stored. The server sends up to TransferWindow more.
type Fetch struct {
	From   ClientID
	ID     TransferID
	Stored uint32
	// Begins has the server start from there.
	Begins bool
}

func (m *Fetch) fields(c *Codec) {
	integer(c, &m.From)
	integer(c, &m.ID)
	integer(c, &m.Stored)
	c.boolean(&m.Begins)
}

// Pull asks a file's sender for blocks.
type Pull struct {
	ID     TransferID
	Blocks []uint32
}

func (m *Pull) fields(c *Codec) {
	integer(c, &m.ID)
	list(c, &m.Blocks, MaxPulledBlocks, integer)
}

// FileBlock travels on the bulk stream, in both directions. The server fills in From.
type FileBlock struct {
	ID     TransferID
	Number uint32
	Data   []byte
	From   ClientID
}

func (m *FileBlock) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.Number)
	c.blob(&m.Data, BlockBytes)
	integer(c, &m.From)
}

// Fetched tells a file's sender how far a Player has got. It is Over with no Reason if that one has all of it.
type Fetched struct {
	ID     TransferID
	Player ClientID
	Stored uint32
	Over   bool
	Reason Reason
}

func (m *Fetched) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.Player)
	integer(c, &m.Stored)
	c.boolean(&m.Over)
	c.reason(&m.Reason)
}

// EndTransfer travels in both directions. From a receiver it ends that one's part, with no Reason if it has the file.
// From the sender it ends everybody's, and they are told.
type EndTransfer struct {
	From   ClientID
	ID     TransferID
	Reason Reason
}

func (m *EndTransfer) fields(c *Codec) {
	integer(c, &m.From)
	integer(c, &m.ID)
	c.reason(&m.Reason)
}
