-- The start of every script. ARGV[1] is the request as JSON, and points at the other arguments.
--
-- Under forage:jobs:ID: are
--   job        hash: the label, the counts and the notes
--   records0-2 lists, by outcome
--   errand     string
-- and until the job ends
--   spec       string
--   seen       hash: key -> rank and place, for tasks and the marks of records
--   tasks      hash: key -> repeat, lapses and payload, while a task is open
--   waiting    sorted set of places: lane, priority, age and key, in lexical order
--   queues     sorted set: lane -> when its turn is due
--   paces      hash: lane -> gap
-- Shared by all jobs, under forage:jobs:, are
--   active     set of the jobs that have not ended
--   all, expiry, sizes: each job's entry in lexical order, by its end of life, and with its bytes
--   leases     hash: job and key -> worker, end and place
--   workers, errands, rest:LANE, paced:LANE
--
-- A server that is full refuses a script only at its first write, and only if that may add. So a script
-- that adds begins with such a write, and one that frees begins with a removal.

local request = cjson.decode(ARGV[1])
local limits = request.limits
local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local PREFIX = 'forage:jobs:'
local ACTIVE, ALL, EXPIRY, SIZES = PREFIX .. 'active', PREFIX .. 'all', PREFIX .. 'expiry', PREFIX .. 'sizes'
local LEASES, ERRANDS = PREFIX .. 'leases', PREFIX .. 'errands'
local WORK_KEYS = { 'spec', 'seen', 'tasks', 'waiting', 'queues', 'paces' }
local KEPT_KEYS = { 'job', 'records0', 'records1', 'records2', 'errand' }
local COUNTS = { 'limit', 'max_tasks', 'concurrency', 'done', 'failed', 'skipped', 'found', 'aside', 'open', 'served' }
-- A job that no worker touches for this long is forgotten.
local IDLE_LIFE = 30 * 86400000 + limits.retention

local jobs = {}

---@param id string
---@return table|nil
local function job_of(id)
  if jobs[id] == nil then
    local prefix = PREFIX .. id .. ':'
    local values = call('HMGET', prefix .. 'job', 'status', 'entry', unpack(COUNTS))
    if not values[1] then
      return nil
    end
    local job = { id = id, prefix = prefix, status = values[1], entry = values[2], added_bytes = 0, running = 0 }
    for i, name in ipairs(COUNTS) do
      job[name] = tonumber(values[i + 2]) or 0
    end
    jobs[id] = job
  end
  return jobs[id]
end

---@param job table
---@return boolean
local function has_ended(job)
  return job.status ~= 'queued' and job.status ~= 'running'
end

---@param job table
---@return number
local function places(job)
  return job.limit - job.done - job.failed
end

---@param adding number
---@return boolean
local function is_over_budget(adding)
  return (tonumber(call('HGET', SIZES, 'total')) or 0) + adding >= limits.budget
end

---@param job table
---@param notes table<string, string>
local function note(job, notes)
  for name, value in pairs(notes) do
    call('HSET', job.prefix .. 'job', 'note:' .. name, value)
  end
end

---@param job table
---@param task table key, rank, lane, priority, payload, aside, and the key of a repeat
---@return boolean queued
local function add_task(job, task)
  local key, rank, is_repeat = task[1], task[2], '0'
  local seen = call('HGET', job.prefix .. 'seen', key)
  if seen then
    local old_rank, old_place = string.match(seen, '^(%d+) (.*)$')
    if tonumber(old_rank) <= rank then
      return false
    elseif call('ZREM', job.prefix .. 'waiting', old_place) == 1 then
      job.open = job.open - 1
    else
      key, is_repeat = task[7], '1'
    end
  else
    job.found, job.aside = job.found + 1, job.aside + (task[6] and 1 or 0)
  end
  local place = string.format('%s %s%08x %s', task[3], task[4], job.found, key)
  call('HSET', job.prefix .. 'seen', task[1], rank .. ' ' .. (rank > 0 and is_repeat == '0' and place or ''))
  call('HSET', job.prefix .. 'tasks', key, is_repeat .. ' 0 ' .. ARGV[task[5]])
  call('ZADD', job.prefix .. 'waiting', 0, place)
  job.open = job.open + 1
  return true
end

---@param job table
---@param tasks table[]
local function add(job, tasks)
  local lanes = {}
  for _, task in ipairs(tasks) do
    if job.found < job.max_tasks and add_task(job, task) and not lanes[task[3]] then
      lanes[task[3]] = true
      call('ZADD', job.prefix .. 'queues', 'NX', now, task[3])
    end
  end
end

---@param job table
---@param status string
local function finish(job, status)
  call('SREM', ACTIVE, job.id)
  job.status, job.changed = status, true
  for _, name in ipairs(WORK_KEYS) do
    call('UNLINK', job.prefix .. name)
  end
  call('HSET', job.prefix .. 'job', 'ended', now, 'expires', now + limits.retention)
end

-- Ends a job that has no more to do, or no room to do it in.
---@param job table
local function settle(job)
  if job.open == 0 or places(job) <= 0 then
    finish(job, job.done == 0 and call('HEXISTS', job.prefix .. 'job', 'note:failure') == 1 and 'failed' or 'completed')
  elseif job.added_bytes > 0 and is_over_budget(job.added_bytes) then
    note(job, { over_budget = 'true' })
    finish(job, 'failed')
  end
end

-- Writes the jobs that have changed, gives every key its life, and tells the other nodes.
local function save()
  local any = false
  for _, job in pairs(jobs) do
    if job.changed then
      any = true
      call('HSET', job.prefix .. 'job', 'status', job.status, 'done', job.done, 'failed', job.failed, 'skipped', job.skipped,
        'found', job.found, 'aside', job.aside, 'open', job.open, 'served', job.served)
      if job.added_bytes > 0 then
        call('HINCRBY', SIZES, 'total', job.added_bytes)
        call('HINCRBY', SIZES, job.entry, job.added_bytes)
      end
      local expires = now + (has_ended(job) and limits.retention or IDLE_LIFE)
      call('ZADD', EXPIRY, expires, job.entry)
      for _, names in ipairs({ KEPT_KEYS, WORK_KEYS }) do
        for _, name in ipairs(names) do
          call('PEXPIREAT', job.prefix .. name, expires)
        end
      end
      call('PUBLISH', limits.channel, job.id)
    end
  end
  for _, key in ipairs(any and { ACTIVE, ALL, EXPIRY, SIZES, LEASES, ERRANDS } or {}) do
    call('PEXPIRE', key, IDLE_LIFE)
  end
end

