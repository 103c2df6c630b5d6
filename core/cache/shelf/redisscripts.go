package shelf

import (
	"strconv"

	"github.com/redis/go-redis/v9"
)

// The keys, all of which expire:
//
//	state       hash: name, bytes, clock (the last seq) and floor (the last seq dropped from the log)
//	page:ID     hash: head, fetched, and each Part
//	url:DIGEST  hash: a digest of the owner and Rendered → ID
//	blob:DIGEST string
//	uses        IDs by the time of their last use
//	blobs       the keys of blobs by their expiry
//	ledger      hash: an ID or a blob's key → its size and place; it outlives what expires, so bytes stays right
//	changes     IDs by seq, with a t before those whose text changed
const (
	prefix     = "forage:cache:"
	stateKey   = prefix + "state"
	usesKey    = prefix + "uses"
	changesKey = prefix + "changes"
)

// Redis refuses a script for lack of memory only if its first write is one that can add data. So those
// that add begin with open, and those that free begin with a removal.
var prelude = `
local prefix, keptChanges = '` + prefix + `', ` + strconv.Itoa(keptChanges) + `
local state, uses, changes, blobs, ledger = KEYS[1], prefix .. 'uses', prefix .. 'changes', prefix .. 'blobs', prefix .. 'ledger'
local now, budget, idle, newName, used = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4], ARGV[5]
local call = redis.call

local function open() call('HSETNX', state, 'name', newName) end

local function close(result)
	for _, key in ipairs({state, uses, changes, blobs, ledger}) do call('PEXPIRE', key, 2 * idle) end
	return result
end

-- It follows the time since 2025, so that a Redis restored from an older save repeats no ID and no seq.
local function tick()
	local clock = math.max(tonumber(call('HGET', state, 'clock') or 0) + 1, now - 1735689600000)
	clock = string.format('%.0f', clock)
	call('HSET', state, 'clock', clock)
	return clock
end

local function log(change)
	call('ZADD', changes, tick(), change)
	if call('ZCARD', changes) > keptChanges then call('HSET', state, 'floor', call('ZPOPMIN', changes)[2]) end
end

local function entry(item) return string.match(call('HGET', ledger, item) or '', '(%d+) (%S+) (%S+)') end

local function enter(item, size, key, field)
	call('HINCRBY', state, 'bytes', size - (entry(item) or 0))
	call('HSET', ledger, item, size .. ' ' .. key .. ' ' .. field)
end

local function strike(item)
	local size, key, field = entry(item)
	if call('HDEL', ledger, item) == 1 then call('HINCRBY', state, 'bytes', 0 - size) end
	return key, field
end

local function removePage(id)
	call('ZREM', uses, id)
	call('UNLINK', prefix .. 'page:' .. id)
	local key, field = strike(id)
	if not key then return end
	if call('HGET', key, field) == id then call('HDEL', key, field) end
	log('t' .. id)
end

local function removeBlob(key)
	call('ZREM', blobs, key)
	call('UNLINK', key)
	strike(key)
end

local function use(id)
	local _, key = entry(id)
	if not key then return end
	call('ZADD', uses, now, id)
	call('PEXPIRE', prefix .. 'page:' .. id, idle)
	call('PEXPIRE', key, idle)
end

-- It evicts at most the given number of items, and tells whether size more bytes then fit.
local function makeRoom(size, most)
	for id in string.gmatch(used, '%d+') do use(id) end
	for _ = 1, most do
		if tonumber(call('HGET', state, 'bytes') or 0) + size <= budget then return true end
		local expired = call('ZRANGEBYSCORE', blobs, 0, now, 'LIMIT', 0, 1)[1]
		local page, blob = call('ZRANGE', uses, 0, 0)[1], call('ZRANGE', blobs, 0, 0)[1]
		if page and not expired then removePage(page) elseif blob then removeBlob(blob) else return true end
	end
	return false
end
`

var (
	putPage = redis.NewScript(prelude + `
local key, field, size = ARGV[6], ARGV[7], tonumber(ARGV[8])
open()
local old = call('HGET', key, field)
if old then removePage(old) end
if size > budget or not makeRoom(size, 10000) then return close(0) end
local id = tick()
call('HSET', prefix .. 'page:' .. id, 'head', ARGV[9], 'fetched', ARGV[10], 'rendering', ARGV[11], 'body', ARGV[12])
call('HSET', key, field, id)
enter(id, size, key, field)
use(id)
log('t' .. id)
return close(1)`)

	putVectors = redis.NewScript(prelude + `
local id, page = ARGV[6], prefix .. 'page:' .. ARGV[6]
local size, key, field = entry(id)
if not size or call('EXISTS', page) == 0 then return 0 end
open()
enter(id, size + #ARGV[7] + #ARGV[8] - call('HSTRLEN', page, 'signs') - call('HSTRLEN', page, 'vectors'), key, field)
call('HSET', page, 'signs', ARGV[7], 'vectors', ARGV[8])
log(id)
makeRoom(0, 10000)
return close(1)`)

	confirmPage = redis.NewScript(prelude + `
local id, page = ARGV[6], prefix .. 'page:' .. ARGV[6]
if call('EXISTS', page) == 0 then return 0 end
call('HSET', page, 'fetched', ARGV[7])
use(id)
log(id)
makeRoom(0, 0)
return close(1)`)

	removePages = redis.NewScript(prelude + `
for id in string.gmatch(ARGV[6], '%d+') do removePage(id) end
makeRoom(0, 0)
return close(1)`)

	putBlob = redis.NewScript(prelude + `
local key, size, life = ARGV[6], tonumber(ARGV[8]), tonumber(ARGV[9])
if size > budget then return 0 end
open()
removeBlob(key)
if not makeRoom(size, 10000) then return close(0) end
call('SET', key, ARGV[7], 'PX', life)
call('ZADD', blobs, now + life, key)
enter(key, size, '-', '-')
return close(1)`)

	// tidy works in short steps, and returns 1 while there is more to do.
	tidy = redis.NewScript(prelude + `
call('ZREM', uses, '')
local fits = makeRoom(0, 200)
local oldPages = call('ZRANGEBYSCORE', uses, 0, now - idle, 'LIMIT', 0, 200)
local oldBlobs = call('ZRANGEBYSCORE', blobs, 0, now, 'LIMIT', 0, 200)
for _, id in ipairs(oldPages) do removePage(id) end
for _, key in ipairs(oldBlobs) do removeBlob(key) end
return close((fits and #oldPages + #oldBlobs < 200) and 0 or 1)`)

	claimTask = redis.NewScript(`
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1`)
)
